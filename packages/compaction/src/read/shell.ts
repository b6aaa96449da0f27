import { head, oneLine } from "../text.js";

const COMMAND_LENGTH = 240;

/** A first line that says nothing without the next. */
const PRELUDE = /^(?:#.*|cd [^;&|]+|set -\w+(?: \w+)?|.*(?:\\|&&|\|))$/;
const FILE_NAME = /^(?!-)(?:[A-Za-z]:)?[\w@~./\\-]*[\w-]\.[A-Za-z][A-Za-z\d]{0,5}$/;
const EXTENSION =
  /\.(?:[cm]?[jt]sx?|py[ix]?|go|mod|sum|rs|rb|java|kts?|swift|c|cc|cpp|h|hpp|cs|php|lua|sh|ps1|sql|proto|vue|svelte|s?css|html?|xml|jsonl?|ya?ml|toml|ini|cfg|conf|mdx?|rst|txt|[ct]sv|log|lock|patch|diff|tf|ipynb)$/i;
const WRITTEN_TO = /(?:(?<![\d>=-])>>?|\btee(?: -a)? ) ?([^\s;&|<>()]+)/g;
const EDITED_IN_PLACE = /\b(?:sed|perl) -\w*i\b/;

/** A command as the ledger shows it: its first line, which is what an agent would run again. */
export function commandLine(command: string): string {
  const lines = head(command.trim(), 2000)
    .split(/\r?\n/)
    .filter((line) => line.trim());
  let shown = 1;
  while (shown < lines.length && PRELUDE.test(lines[shown - 1]?.trim() ?? "")) shown++;
  const line = oneLine(lines.slice(0, shown).join(" ⏎ "), COMMAND_LENGTH);
  return shown < lines.length && !line.endsWith("…") ? `${line} …` : line;
}

function isFile(word: string): boolean {
  return FILE_NAME.test(word) && EXTENSION.test(word);
}

/** The files that a command line names, and those of them that it plainly writes. */
export function filesIn(line: string): { named: string[]; written: string[] } {
  const named = line.split(/[\s"'`;&|<>()=,]+/).filter(isFile);
  if (named.length === 0) return { named, written: [] };
  const unquoted = line.replace(/'[^']*'|"[^"]*"/g, "''");
  const redirected = [...unquoted.matchAll(WRITTEN_TO)].map((match) => match[1] ?? "");
  const edited = unquoted
    .split(/&&|[;|]/)
    .filter((step) => EDITED_IN_PLACE.test(step))
    .flatMap((step) => step.split(" "));
  return { named, written: [...redirected, ...edited].filter(isFile) };
}

/** The commands that a script passes to a shell tool, as in `run({ cmd: "make" })`. */
export function commandsInScript(script: string): string[] {
  const literals = script.matchAll(
    /\b(?:cmd|command)"?\s*[:=]\s*(["'`])((?:(?!\1)[^\\]|\\[^]){1,2000})/g,
  );
  const escapes: Record<string, string> = { n: "\n", t: "\t" };
  return [...literals].map(([, , literal = ""]) =>
    literal.replace(/\\([^])/g, (_, letter: string) => escapes[letter] ?? letter),
  );
}

/** Whether a command shows files or history, whose errors are not its own. */
export function onlyShows(line: string): boolean {
  return /(?:^|[;&⏎] *)(?:cat|head|tail|sed|nl|less|grep|rg|git (?:log|show|diff)|gh)\b/.test(line);
}
