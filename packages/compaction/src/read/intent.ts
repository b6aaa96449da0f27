// What a call set out to do, told from the caller's word, its input and its name, in that order.
import { isRecord, parseContainer } from "../json.js";
import { head, oneLine, shortened } from "../text.js";
import type { ToolRule } from "../tool-rules.js";
import { patchOperations, replacements, writeOperations, type FileOperation } from "./edits.js";
import type { Called } from "./facts.js";
import type { Content } from "./outcome.js";
import { argumentLine } from "./records.js";
import { commandsInScript, readCommand } from "./shell.js";
import type { Call } from "./spelled-call.js";
import { todoUpdateIn, type TodoUpdate } from "./todos.js";
import { hintsIn, keyMeaning, type Hints, type KeyMeaning } from "./tool-names.js";

export interface Intent {
  /** How it is listed, where it is. */
  kind: Called["kind"];
  label: string;
  /** A script or a text of several lines, of which the label has only the start. */
  longInput?: string;
  content: Content;
  operations: FileOperation[];
  /** Whether the lists of files, to-dos and skills say all that there is to say, if it succeeds. */
  isCovered?: boolean;
  isCompound?: boolean;
  todos?: TodoUpdate;
  skill?: string;
  /** A plan that it puts to the user. */
  plan?: string;
  /** Words of the assistant's that it only passes on. */
  speech?: string;
  asksUser?: boolean;
  question?: string;
}

type Fields = Record<string, unknown>;
type Found = Partial<Record<KeyMeaning, unknown>>;

const LABEL_LENGTH = 900;
export const SHORT_LABEL = 240;
const PATH_LENGTH = 400;
const BARE_PATH = /^(?!\w+:\/\/)(?=.*[./\\])\S+$/;
const ONLY_SELECTS = /^\s*(?:select|show|explain|describe|with|pragma)\s/i;
const SQL_CHANGES = /\b(?:insert|update|delete|drop|alter|create|merge|truncate|into)\b/i;

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";

function pathsIn(value: unknown): string[] {
  const items: unknown[] = Array.isArray(value) ? value : [value];
  const paths = items.map((item) => (isRecord(item) ? item.path : item)).filter(isText);
  return paths.map((path) => oneLine(path, PATH_LENGTH));
}

function commandsIn(value: unknown): string[] {
  if (!Array.isArray(value)) return isText(value) ? [value] : [];
  const words = value.filter(isText);
  if (/^-\w{0,4}c(?:ommand)?$/i.test(words[1] ?? "") && words.length === 3) return words.slice(2);
  return words[0]?.includes(" ") ? words : commandsIn(words.join(" "));
}

function running(commands: string[], folder: unknown): Intent {
  const script = commands.join("\n");
  const { operations, shows, isCompound } = readCommand(
    script,
    isText(folder) ? folder : undefined,
  );
  const written = operations.find(({ type }) => type === "write");
  // The text of a file that it writes is kept with that file.
  const shown =
    written?.type === "write" && written.text ? script.replace(written.text, "…") : script;
  const lines = head(shown, 2 * LABEL_LENGTH)
    .split("\n")
    .filter((line) => line.trim());
  const label = shortened(oneLine(lines.join(" ⏎ "), Infinity), LABEL_LENGTH);
  const isCovered = operations[0]?.type === "view";
  return {
    ...(lines.length > 2 && label.length > SHORT_LABEL && { longInput: shown }),
    kind: "command",
    label,
    content: shows ? "shown" : "printed",
    operations,
    isCompound,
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

function fileOperations(
  fields: Fields,
  found: Found,
  hints: Hints,
  stated: ToolRule["kind"],
): FileOperation[] {
  const paths = pathsIn(found.path);
  const [path = ""] = paths;
  const isFileTool = hints.isAboutFiles || replacements(path, fields).length > 0;
  if (stated === "read" || (!stated && hints.isAboutFiles && hints.reads)) {
    if (paths.length !== 1) return paths.map((each) => ({ type: "mention", path: each }));
    const firstLine =
      Number(Array.isArray(found.range) ? found.range[0] : fields.offset) || undefined;
    return [{ type: "view", path, isWhole: found.range === undefined, firstLine }];
  }
  const writes = stated === "write" || (!stated && isFileTool && (hints.overwrites || hints.edits));
  return writes
    ? paths.flatMap((each) => writeOperations(each, fields, !hints.edits || hints.overwrites))
    : [];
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
  if (hints.words.includes("plan") && isText(fields.plan) && fields.plan.length > 60)
    return { plan: fields.plan, isCovered: true };
  const speech =
    hints.speaks && hints.words.length <= 2 && (fields.thought ?? fields.message ?? fields.result);
  return isText(speech) ? { speech, isCovered: true } : undefined;
}

export function readIntent(call: Call, stated: ToolRule["kind"]): Intent {
  const parsed = parseContainer(call.input);
  const name = oneLine(call.name, 80);
  let hints = hintsIn(call.name);
  const soleInput = isRecord(parsed) && Object.keys(parsed).length === 1 && parsed.input;
  const text = parsed ? (isText(soleInput) ? soleInput : undefined) : call.input;
  const isPath = text !== undefined && text.length <= PATH_LENGTH && BARE_PATH.test(text);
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
  const listedAs = (kind: Called["kind"]): Intent => ({
    kind,
    label: `${name}(${shortened(values, LABEL_LENGTH)})`,
    ...(longTexts.length > 0 && { longInput: longTexts.join("\n") }),
    content: kind === "action" ? (found.script ? "printed" : "news") : "shown",
    operations: [],
  });
  if (stated === "action" || stated === "lookup" || stated === "report") return listedAs(stated);
  if (stated === "question" || (!stated && hints.isAboutUser))
    return {
      ...listedAs("lookup"),
      asksUser: true,
      question: [fields.question, text, values].find(isText) ?? "",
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
  if (patched.length > 0) return onFiles(name, patched);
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
      ...own,
    };
  const operations = fileOperations(fields, found, hints, stated);
  if (operations.length > 0) return onFiles(name, operations);
  const delegates =
    hints.delegates &&
    (hints.words.includes("agent") || hints.words.includes("delegate") || isText(fields.prompt));
  if (delegates) return listedAs("report");
  if (!onlyLooks(fields, found, hints)) return listedAs("action");
  const searched =
    "pattern" in fields ? pathsIn(found.path).filter((path) => /\.\w+$/.test(path)) : [];
  return { ...listedAs("lookup"), operations: searched.map((path) => ({ type: "mention", path })) };
}
