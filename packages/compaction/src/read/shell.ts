// What a shell command does to files, as far as its text shows.
import { head } from "../text.js";
import { unescapeLiteral, type FileOperation } from "./edits.js";

const FILE_NAME = /^(?!-)(?:[A-Za-z]:)?[\w@~./\\-]*[\w-]\.[A-Za-z][A-Za-z\d]{0,5}$/;
const EXTENSION =
  /\.(?:[cm]?[jt]sx?|py[ix]?|go|mod|sum|rs|rb|java|kts?|swift|c|cc|cpp|h|hpp|cs|php|lua|sh|ps1|sql|proto|vue|svelte|s?css|html?|xml|jsonl?|ya?ml|toml|ini|cfg|conf|mdx?|rst|txt|[ct]sv|log|lock|patch|diff|tf|ipynb)$/i;
const WRITTEN_TO = /(?:(?<![\d>=-])>>?|\btee(?: -a)? ) ?([^\s;&|<>()]+)/g;
const CHANGES_ITS_FILES = /^(?:(?:sed|perl) -\w{0,4}i\b|rm |mv |git (?:checkout|restore|rm|mv) )/;
const HERE_DOCUMENT = /<<-? ?(['"]?)(\w{1,40})\1[^\n]{0,300}\n/;
const SHOWS = /^(?:cat|head|tail|sed|nl|less|grep|rg|ls|find|wc|gh|git (?:log|show|diff|status))\b/;
/** One program that prints one file, perhaps through one that picks a range of its lines. */
const VIEW =
  /^(?:cat(?: -n)?|nl(?: -ba)?|(?:head|tail)(?: -n)?(?: [-+]?\d+)?|sed -n ['"]?\d+,[\d$]+p['"]?) (['"]?)([\w@~./-]{1,400})\1(?: \| (?:(?:head|tail)(?: -n)?(?: [-+]?\d+)?|sed -n ['"]?\d+,[\d$]+p['"]?)){0,2}$/;
const SCRIPT_WRITES = /, ?\\?['"][wa]b?\\?['"][,)]|\.write_text\(|\bwriteFile(?:Sync)?\(/;
const PUBLISHES =
  /\b(?:git (?:commit|push|merge|rebase|tag|checkout -b|switch -c)|gh (?:pr|issue|release) (?:create|merge|close|comment|edit)|(?:p?npm|cargo) publish|docker push|(?:kubectl|terraform) (?:apply|delete|destroy)|-X ?(?:POST|PUT|PATCH|DELETE))(?![\w-])/;
const LONGEST_COMMAND = 4000;

export const hasExtension = (name: string): boolean => EXTENSION.test(name);
const isFile = (word: string): boolean =>
  word.length <= 400 && hasExtension(word) && FILE_NAME.test(word);
const filesNamed = (text: string): string[] => text.split(/[\s"'`;&|<>()=,]+/).filter(isFile);

export interface ShellReading {
  operations: FileOperation[];
  /** Whether it shows files or history, whose errors are not its own. */
  shows: boolean;
  /** Whether its exit code is only that of the last of several programs. */
  isCompound: boolean;
}

/** The words by which a command does something that should not be done twice, as an action does. */
export function publishingPart(command: string): string | undefined {
  return PUBLISHES.exec(command)?.[0];
}

/** The files that a script names in quotes, if it writes any. */
function filesInDoubt(command: string): string[] {
  if (!SCRIPT_WRITES.test(command)) return [];
  return [...new Set(command.split(/\\?['"]/).filter(isFile))];
}

/** `path` as seen from `folder`, if that is known. */
function resolved(path: string, folder: string | undefined): string {
  const own = path.replace(/^\.\//, "");
  return folder?.startsWith("/") && !/^[/~.]/.test(own)
    ? `${folder.replace(/\/$/, "")}/${own}`
    : own;
}

export function readCommand(command: string, workingFolder: string | undefined): ShellReading {
  const here = HERE_DOCUMENT.exec(head(command, LONGEST_COMMAND));
  const bodyStart = here ? here.index + here[0].length : command.length;
  const bodyEnd = here ? `${command}\n`.indexOf(`\n${here[2]}\n`, bodyStart - 1) : -1;
  const script = command.slice(0, bodyStart) + (bodyEnd === -1 ? "" : command.slice(bodyEnd));
  // A quoted separator or redirection is only text.
  const plain = head(script, LONGEST_COMMAND).replace(/'[^']*'?|"[^"]*"?/g, (quoted) =>
    quoted.replace(/[;&|<>\n]/g, "_"),
  );

  const operations: FileOperation[] = [];
  const steps: string[] = [];
  let folder = workingFolder;
  for (const step of plain.split(/&&|\|\||[;\n]/).map((each) => each.trim())) {
    const target = /^cd (['"]?)([^'"]+)\1$/.exec(step)?.[2];
    if (target) folder = resolved(target, folder);
    if (target || step === "" || step.startsWith("#")) continue;
    steps.push(step);
    const redirected = [...step.matchAll(WRITTEN_TO)].map(([, name = ""]) => name);
    const changesAll = CHANGES_ITS_FILES.test(step);
    // The script of an edit in place may name files too.
    for (const name of filesNamed(
      changesAll ? step.replace(/(?<= )(['"])[^'"]{0,400}[/_][gpd]?\1(?= )/g, "") : step,
    )) {
      const path = resolved(name, folder);
      const isWritten = redirected.includes(name);
      if (
        isWritten &&
        bodyEnd !== -1 &&
        /^cat\b(?!.*>>).*<</.test(step) &&
        operations.every(({ type }) => type !== "write")
      ) {
        operations.push({ type: "write", path, text: command.slice(bodyStart, bodyEnd) });
      } else
        operations.push({
          type: isWritten || changesAll ? "change" : SHOWS.test(step) ? "mention" : "name",
          path,
        });
    }
  }
  operations.unshift(
    ...filesInDoubt(command).map((name) => ({
      type: "doubt" as const,
      path: resolved(name, folder),
    })),
  );
  const [only = ""] = steps.length === 1 ? steps : [];
  const viewed = VIEW.exec(only)?.[2];
  if (viewed) {
    const firstLine = /sed -n ['"]?(\d+)/.exec(only)?.[1];
    const isWhole = /^(?:cat|nl) [^|]*$/.test(only);
    const path = resolved(viewed, folder);
    return {
      operations: [{ type: "view", path, isWhole, firstLine: Number(firstLine) || undefined }],
      shows: true,
      isCompound: false,
    };
  }
  return {
    operations,
    shows: steps.some((step) => SHOWS.test(step)),
    isCompound: /[|;\n]/.test(plain.trim()),
  };
}

/** The commands that a script passes to a shell tool, as in `run({ cmd: "make" })`. */
export function commandsInScript(script: string): string[] {
  const literals = script.matchAll(
    /\b(?:cmd|command)"? ?[:=] ?(["'`])((?:(?!\1)[^\\]|\\[^]){1,2000})/g,
  );
  return [...literals].map(([, , literal = ""]) => unescapeLiteral(literal));
}
