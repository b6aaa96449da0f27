// What a call set out to do, told from the caller's word, its input and its name, in that order.
import { isRecord, parseContainer } from "../json.js";
import { head, oneLine, shortened } from "../text.js";
import type { ToolRule } from "../tool-rules.js";
import { isRehearsal } from "./contrary.js";
import { patchOperations, type FileOperation } from "./edits.js";
import type { Called } from "./facts.js";
import {
  fileOperations,
  filesAtRisk,
  isText,
  pathsIn,
  type Fields,
  type Found,
} from "./file-tools.js";
import type { Content } from "./outcome-words.js";
import { LONGEST_PATH, resolved } from "./paths.js";
import { argumentLine } from "./records.js";
import { commandsInScript, readCommand } from "./shell/command.js";
import type { Call } from "./spelled-call.js";
import { todoUpdateIn, type TodoUpdate } from "./todos.js";
import { hintsIn, keyMeaning, type Hints } from "./tool-names.js";

export interface Intent {
  /** How it is listed, where it is. */
  kind: Called["kind"];
  label: string;
  /** The end of the folder that a command was given, or else empty. */
  folder?: string;
  /** A script or a text of several lines, of which the label has only the start. */
  longInput?: string;
  /** The same with the text of the files that it writes, for when it is not known to have written them. */
  wholeInput?: string;
  content: Content;
  operations: FileOperation[];
  /** Whether the lists of files, to-dos and skills say all that there is to say, if it succeeds. */
  isCovered?: boolean;
  hidesFailure?: boolean;
  isRehearsal?: boolean;
  todos?: TodoUpdate;
  skill?: string;
  /** A plan that it puts to the user. */
  plan?: string;
  /** Words of the assistant's that it only passes on. */
  speech?: string;
  /** Whether its result, if there is one, is the user's next message. */
  endsTurn?: boolean;
  asksUser?: boolean;
  question?: string;
}

const LABEL_LENGTH = 900;
export const SHORT_LABEL = 240;
const MOST_HIDDEN = 32;
const BARE_PATH = /^(?!\w+:\/\/)(?=.*[./\\])\S+$/;
const ONLY_SELECTS = /^\s*(?:select|show|explain|describe|with|pragma)\s/i;
const SQL_CHANGES = /\b(?:insert|update|delete|drop|alter|create|merge|truncate|into)\b/i;

const quoted = (word: string): string =>
  /^[\w@%+=:,./~\\-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

function commandsIn(value: unknown): string[] {
  if (!Array.isArray(value)) return isText(value) ? [value] : [];
  const words = value.filter(isText);
  if (/^-\w{0,4}c(?:ommand)?$/i.test(words[1] ?? "") && words.length === 3) return words.slice(2);
  return words[0]?.includes(" ") ? words : commandsIn(words.map(quoted).join(" "));
}

function running(commands: string[], folder: unknown): Intent {
  const script = commands.join("\n");
  const { operations, shows, hidesFailure } = readCommand(
    script,
    isText(folder) ? folder : undefined,
  );
  // The text of a file that it writes is kept with that file.
  let shown = script;
  for (const operation of operations.slice(0, MOST_HIDDEN))
    if (operation.type === "write" && operation.text) shown = shown.replace(operation.text, "…\n");
  const lines = head(shown, 2 * LABEL_LENGTH)
    .split("\n")
    .filter((line) => line.trim());
  const label = shortened(oneLine(lines.join(" ⏎ "), Infinity), LABEL_LENGTH);
  const isCovered = operations[0]?.type === "view";
  return {
    ...(lines.length > 2 && label.length > SHORT_LABEL && { longInput: shown }),
    ...(shown !== script && { wholeInput: script }),
    kind: "command",
    label,
    folder: isText(folder) ? oneLine(resolved(folder).split(/[/\\]/).slice(-2).join("/"), 60) : "",
    content: shows ? "shown" : "printed",
    operations,
    hidesFailure,
    isCovered,
  };
}

function onFiles(name: string, operations: FileOperation[]): Intent {
  const paths = [...new Set(operations.map(({ path }) => path))];
  const label = `${name}(${shortened(paths.join(", "), LABEL_LENGTH)})`;
  const reads = operations.every(({ type }) => type === "view" || type === "mention");
  return {
    kind: reads ? "lookup" : "action",
    label,
    content: reads ? "shown" : "news",
    operations,
    isCovered: true,
  };
}

function onlyLooks(fields: Fields, { query }: Found, hints: Hints): boolean {
  if (isText(fields.method) && /^(?:get|head|post|put|patch|delete)$/i.test(fields.method))
    return /^(?:get|head)$/i.test(fields.method);
  return isText(query) && ONLY_SELECTS.test(query) ? !SQL_CHANGES.test(query) : hints.looks;
}

/** What belongs to a harness's own tools: skills, to-dos, plans and thoughts. */
function bookkeeping(
  fields: Fields,
  hints: Hints,
  text: string | undefined,
): Partial<Intent> | undefined {
  const skill =
    hints.loadsSkill &&
    !hints.overwrites &&
    !hints.edits &&
    (text ?? fields.skill ?? fields.name ?? Object.values(fields)[0]);
  if (isText(skill))
    return { kind: "lookup", content: "shown", skill: oneLine(skill, 120), isCovered: true };
  const todos = todoUpdateIn(fields, hints.words);
  if (todos) return { todos, isCovered: true };
  if (hints.words.includes("plan") && isText(fields.plan) && /\n|.{60}/.test(fields.plan))
    return { plan: fields.plan, isCovered: true };
  const speech =
    hints.speaks && hints.words.length <= 2 && (fields.thought ?? fields.message ?? fields.result);
  return isText(speech)
    ? { speech, isCovered: true, endsTurn: hints.words.includes("completion") }
    : undefined;
}

export function readIntent(call: Call, stated: ToolRule["kind"]): Intent {
  const parsed = parseContainer(call.input);
  const name = oneLine(call.name, 80);
  let hints = hintsIn(call.name);
  const soleInput = isRecord(parsed) && Object.keys(parsed).length === 1 && parsed.input;
  const text = parsed ? (isText(soleInput) ? soleInput : undefined) : call.input;
  const isPath = text !== undefined && text.length <= LONGEST_PATH && BARE_PATH.test(text);
  const fields = isPath ? { path: text } : isRecord(parsed) ? parsed : {};
  const found: Found = {};
  for (const [key, value] of Object.entries(fields)) {
    const meaning = keyMeaning(key);
    if (meaning && value !== null) found[meaning] ??= value;
  }
  // A tool that only passes the call on to another does what that one does.
  if (
    !stated &&
    isText(found.tool) &&
    isRecord(found.input) &&
    !("input" in found.input || "tool" in found.input)
  ) {
    return readIntent({ name: found.tool, input: JSON.stringify(found.input) }, undefined);
  }

  const values = parsed
    ? argumentLine(parsed, LABEL_LENGTH)
    : oneLine(call.input, 2 * LABEL_LENGTH);
  const longTexts = (text ? [text] : Object.values(fields))
    .filter(isText)
    .filter((each) => each.length > SHORT_LABEL && each.includes("\n"));
  const onlyTries = isRehearsal(fields);
  const listedAs = (kind: Called["kind"]): Intent => ({
    kind,
    label: `${name}(${shortened(values, LABEL_LENGTH)})`,
    ...(onlyTries && { isRehearsal: true }),
    ...(longTexts.length > 0 && { longInput: longTexts.join("\n") }),
    content: kind === "action" ? (found.script ? "printed" : "news") : "shown",
    operations: kind === "action" && !onlyTries ? filesAtRisk(fields, hints) : [],
  });
  if (stated === "action" || stated === "lookup" || stated === "report") return listedAs(stated);
  if (stated === "question" || (!stated && hints.isAboutUser))
    return {
      ...listedAs("lookup"),
      asksUser: true,
      question: [fields.question, fields.response, text, values].find(isText) ?? "",
    };

  const isShell = stated === "command" || hints.isShell;
  let commands = commandsIn(found.command ?? (isShell ? (found.script ?? text) : undefined));
  // A one-word command is an operation where it stands beside a path, or the tool runs nothing.
  if ((found.path || !(isShell || hints.runs)) && /^\w+$/.test(commands[0] ?? "")) {
    [hints, commands] = [hintsIn(commands[0] ?? ""), []];
  }
  const patch = [
    found.patch,
    text,
    ...commands.filter((each) => each.includes("*** Begin Patch")),
  ].find(isText);
  const patched = patch ? patchOperations(patch) : [];
  if (patched.length > 0 && !onlyTries) return onFiles(name, patched);
  if (commands.length === 0 && text) commands = commandsInScript(text);
  if (commands.length > 0)
    return running(
      commands,
      found.folder ?? /workdir"?: ?"([^"]+)/.exec(head(text ?? "", 4000))?.[1],
    );

  const own = bookkeeping(fields, hints, text);
  if (own)
    return {
      ...listedAs("action"),
      label: `${name}(…)`,
      ...(own.skill && { label: listedAs("lookup").label }),
      operations: [],
      ...own,
    };
  const operations = fileOperations(fields, found, hints, stated);
  if (operations.length > 0 && !onlyTries) return onFiles(name, operations);
  const delegates =
    hints.delegates &&
    (hints.words.includes("agent") || hints.words.includes("delegate") || isText(fields.prompt));
  if (delegates) return listedAs("report");
  if (!onlyLooks(fields, found, hints)) return listedAs("action");
  const searched =
    "pattern" in fields ? pathsIn(found.path).filter((path) => /\.\w+$/.test(path)) : [];
  return { ...listedAs("lookup"), operations: searched.map((path) => ({ type: "mention", path })) };
}
