import { isRecord, parseContainer } from "../json.js";
import type { ToolRule } from "../tool-rules.js";
import { oneLine } from "../text.js";
import { meaningOf, verbsOf, type Meaning, type Verbs } from "./names.js";
import { commandLine, commandsInScript } from "./shell.js";
import { todoShapeOf, type TodoShape } from "./todos.js";
import { shortValues } from "./values.js";

/** What a call did, told from the shape of its input and the verbs in its name. */
export type Shape =
  | TodoShape
  | { kind: "skill"; name: string }
  | { kind: "changed" | "read"; paths: string[] }
  | { kind: "commands"; lines: string[] }
  | { kind: "search" | "lookup" | "action"; paths: string[] };

export interface Call {
  name: string;
  input: string;
}

const PATH_LENGTH = 400;
/** An input that is no JSON, but a path alone. */
const BARE_PATH = /^(?!\w+:\/\/)(?=.*[./\\])\S+$/;

export const PATCH_HEADER =
  /^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to): |\+\+\+ b\/)([^\t\r\n]+)/gm;

const isString = (value: unknown): value is string => typeof value === "string" && value !== "";

function patchedFiles(patch: unknown): string[] {
  if (!isString(patch)) return [];
  // Inside a script, the patch is a string literal whose line breaks are still escaped.
  const text = patch.includes("Begin Patch\\n") ? patch.replaceAll("\\n", "\n") : patch;
  return [...text.matchAll(PATCH_HEADER)].map(([, path = ""]) => oneLine(path, PATH_LENGTH));
}

/** A path, or a list of paths or of records that each have one. */
function pathsIn(value: unknown): string[] {
  if (!Array.isArray(value)) return isString(value) ? [oneLine(value, PATH_LENGTH)] : [];
  const paths = value.map((item: unknown) => (isRecord(item) ? item.path : item));
  return paths.filter(isString).flatMap(pathsIn);
}

function commandsIn(value: unknown): string[] {
  if (!Array.isArray(value)) return isString(value) ? [value] : [];
  const words = value.filter(isString);
  if (/^-\w*c(?:ommand)?$/i.test(words[1] ?? "") && words.length === 3) return words.slice(2);
  return words[0]?.includes(" ") ? words : commandsIn(words.join(" "));
}

function shapeOfText(input: string, verbs: Verbs): Shape | undefined {
  const paths = patchedFiles(input);
  if (paths.length > 0) return { kind: "changed", paths };
  const commands = verbs.isShell ? [input] : commandsInScript(input);
  if (commands.length > 0) return { kind: "commands", lines: commands.map(commandLine) };
  const isAboutFile = verbs.words.length === 1 || verbs.words.includes("file");
  if (!isAboutFile || input.length > PATH_LENGTH || !BARE_PATH.test(input)) return undefined;
  if (verbs.reads) return { kind: "read", paths: [input] };
  return verbs.writes ? { kind: "changed", paths: [input] } : undefined;
}

function shapeOfFields(fields: Record<string, unknown>, verbs: Verbs): Shape {
  const found: Partial<Record<Meaning, unknown[]>> = {};
  for (const key in fields) {
    const meaning = meaningOf(key);
    if (meaning) (found[meaning] ??= []).push(fields[key]);
  }
  const paths = found.path?.flatMap(pathsIn) ?? [];
  const commands =
    (found.command ?? (verbs.isShell ? found.script : []))?.flatMap(commandsIn) ?? [];
  // A one-word command is an operation where it stands beside a path, or the tool runs nothing.
  const isOperation = (paths.length > 0 || !verbs.runs) && /^\w+$/.test(commands[0] ?? "");
  const doing = isOperation ? verbsOf(commands.pop() ?? "") : verbs;

  const patches = commands.filter((command) => command.includes("*** Begin Patch"));
  const patched = (found.patch ?? patches).flatMap(patchedFiles);
  if (patched.length > 0) return { kind: "changed", paths: patched };
  if (commands.length > 0) return { kind: "commands", lines: commands.map(commandLine) };
  if ((found.pattern || doing.searches) && !doing.writes && !doing.acts) {
    return { kind: "search", paths };
  }
  if (paths.length > 0 && !("method" in fields)) {
    if (doing.reads) return { kind: "read", paths };
    if (doing.writes || found.edit || found.patch) return { kind: "changed", paths };
  }
  return { kind: doing.looks ? "lookup" : "action", paths };
}

export function shapeOf({ name, input }: Call, rule?: ToolRule): Shape {
  if (rule?.describe) return { kind: "action", paths: [] };
  const parsed = parseContainer(input);
  const fields = isRecord(parsed) ? parsed : {};
  const verbs = verbsOf(name);
  const freeText = parsed
    ? fields.input && Object.keys(fields).length === 1 && fields.input
    : input;
  const textShape = isString(freeText) && shapeOfText(freeText, verbs);
  if (textShape) return textShape;

  const skill =
    verbs.loadsSkill &&
    (parsed ? (fields.skill ?? fields.name ?? Object.values(fields)[0]) : input);
  if (isString(skill)) return { kind: "skill", name: oneLine(skill, 120) };
  return todoShapeOf(fields, verbs.words) ?? shapeOfFields(fields, verbs);
}

/** A call as the ledger shows it: `refund(order_id=1182, amount=59.9)`. */
export function callLine({ name, input }: Call): string {
  return `${oneLine(name, 80)}(${shortValues(input, 200)})`;
}
