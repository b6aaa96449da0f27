// Any program may run its arguments, as `sudo` and `flock` do, and no list of those is complete.
// So these tables list the exceptions. A program that they miss is only denied too often.

const names = (text: string): Set<string> => new Set(text.split(" "));

/** What they print becomes a command only where a shell reads it. */
const PRINTERS = names("echo printf cat write-host write-output");

const TAKE_ONLY_DATA = names(
  "[ ack ag apropos basename cd chmod chown cmp cp curl cut diff dirname du egrep fgrep file findstr grep head help info " +
    "jq less ln ls man mkdir more mv pgrep pkill readlink realpath rg rm rmdir sed sort stat tail tee test touch tr tree " +
    "type uniq wc wget whatis whereis which yq",
);

/** In `docker rm`, the second word is docker's own. These run a command only after a word below. */
const HAVE_SUBCOMMANDS = names(
  "apt apt-get aws az brew bun cargo conda docker docker-compose find gcloud gh git glab go gsutil helm hg jj kubectl " +
    "npm pip pip3 pnpm podman poetry svn terraform uv yarn",
);
const LEADS_TO_A_COMMAND =
  /^(?:exec|run|dlx|x|sh|shell|ssh|foreach|filter-branch|explore|-c|-x|--exec|-(?:exec|ok)(?:dir)?)(?:$|=)/;

const SHELL = /^(?:(?:a|ba|da|z|k|c|tc|fi|pw)?sh|powershell|cmd|eval|iex|source|\.|xargs|ssh)$/;

/** `/usr/bin/git` and `Git.exe` are both `git`. */
export function toProgramName(word: string): string {
  const name = word.slice(Math.max(word.lastIndexOf("/"), word.lastIndexOf("\\")) + 1);
  return name.toLowerCase().replace(/\.(?:exe|com|cmd|bat|ps1)$/, "");
}

export const isShell = (word: string): boolean => SHELL.test(toProgramName(word));
export const isPrinter = (word: string): boolean => PRINTERS.has(toProgramName(word));

/** The index of the first word that the program may run. Undefined where it runs none. */
export function findFirstRunnable(words: readonly string[]): number | undefined {
  const program = toProgramName(words[0] ?? "");
  if (PRINTERS.has(program) || TAKE_ONLY_DATA.has(program)) return undefined;
  if (program === "command" && /^-v$/i.test(words[1] ?? "")) return undefined;
  if (!HAVE_SUBCOMMANDS.has(program)) return 1;
  const at = words.findIndex((word) => LEADS_TO_A_COMMAND.test(word));
  return at < 0 ? undefined : at;
}
