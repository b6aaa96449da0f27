import { isRecord, parseContainer } from "../json.js";
import type { ToolRule } from "../options.js";
import { oneLine, wordsOf } from "../text.js";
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
const PATH_KEY = /^(?:\w*_)?(?:file_?)?(?:paths?|files?|filenames?|file_name)$/;
const COMMAND_KEY = /^(?:(?:shell|bash)_)?(?:cmd|commands?|command_?line)$/;
const EDIT_KEY = /^(?:(?:old|new)_?(?:str|string|text|source)|edits|patch|diff|file_text)$/;
const SEARCH_KEY = /^(?:pattern|regex|glob)$/;
const WRITE_VERB =
  /^(?:write|edit|multiedit|create|replace|patch|insert|append|save|update|modify)$/;
const ACT_VERB =
  /^(?:send|post|set|add|delete|remove|cancel|submit|issue|apply|process|book|pay|charge|close|move|run|execute|upload)$/;
const READ_VERB = /^(?:read|view|cat|open|show|load|get)$/;
const LOOK_VERB =
  /^(?:get|list|ls|search|find|look|lookup|read|fetch|view|show|check|describe|inspect|retrieve|recall|wait|poll)$/;

export const PATCH_HEADER =
  /^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to): |\+\+\+ b\/)([^\t\r\n]+)/gm;

const has = (words: readonly string[], pattern: RegExp): boolean =>
  words.some((word) => pattern.test(word));
const isString = (value: unknown): value is string => typeof value === "string" && value !== "";

function patchedFiles(patch: unknown): string[] {
  if (!isString(patch)) return [];
  // Inside a script, the patch is a string literal whose line breaks are still escaped.
  const text = patch.includes("Begin Patch\\n") ? patch.replaceAll("\\n", "\n") : patch;
  return [...text.matchAll(PATCH_HEADER)].map(([, path = ""]) => oneLine(path, PATH_LENGTH));
}

function commandsIn(value: unknown): string[] {
  if (!Array.isArray(value)) return isString(value) ? [value] : [];
  const words = value.filter(isString);
  if (/^-\w*c(?:ommand)?$/i.test(words[1] ?? "") && words.length === 3) return words.slice(2);
  return words[0]?.includes(" ") ? words : commandsIn(words.join(" "));
}

function shapeOfText(input: string, verbs: readonly string[]): Shape | undefined {
  const paths = patchedFiles(input);
  if (paths.length > 0) return { kind: "changed", paths };
  const commands = has(verbs, /^(?:bash|shell|sh|terminal)$/) ? [input] : commandsInScript(input);
  return commands.length > 0 ? { kind: "commands", lines: commands.map(commandLine) } : undefined;
}

export function shapeOf({ name, input }: Call, rule?: ToolRule): Shape {
  if (rule?.describe) return { kind: "action", paths: [] };
  const parsed = parseContainer(input);
  const fields = isRecord(parsed) ? parsed : {};
  // Only the tool's own name says what it does: a server's prefix does not.
  const verbs = wordsOf(name.split("__").at(-1) ?? name);
  const freeText = parsed ? (Object.keys(fields).length === 1 ? fields.input : undefined) : input;
  const textShape = isString(freeText) && shapeOfText(freeText, verbs);
  if (textShape) return textShape;

  const todos = todoShapeOf(fields, verbs);
  if (todos) return todos;
  const skill = has(verbs, /^skill$/) && (fields.skill ?? fields.name ?? Object.values(fields)[0]);
  if (isString(skill)) return { kind: "skill", name: oneLine(skill, 120) };

  const keys = Object.keys(fields).map((key) => [wordsOf(key).join("_"), key] as const);
  const valuesAt = (pattern: RegExp): unknown[] =>
    keys.filter(([words]) => pattern.test(words)).map(([, key]) => fields[key]);
  const paths = valuesAt(PATH_KEY)
    .flat()
    .filter(isString)
    .map((path) => oneLine(path, PATH_LENGTH));
  const commands = valuesAt(COMMAND_KEY).flatMap(commandsIn);
  // An editor tool takes its operation as a one-word command beside a path.
  const operation =
    paths.length > 0 && /^\w+$/.test(commands[0] ?? "") ? commands.pop() : undefined;
  const doing = operation ? wordsOf(operation) : verbs;

  const patches = [
    ...valuesAt(/^(?:patch|diff)(?:_text)?$/),
    ...commands.filter((command) => command.includes("*** Begin Patch")),
  ];
  const patched = patches.flatMap(patchedFiles);
  if (patched.length > 0) return { kind: "changed", paths: patched };
  if (commands.length > 0) return { kind: "commands", lines: commands.map(commandLine) };
  if (valuesAt(SEARCH_KEY).length > 0 || has(doing, /^(?:grep|glob)$/)) {
    if (!has(doing, WRITE_VERB) && !has(doing, ACT_VERB)) return { kind: "search", paths };
  }
  if (paths.length > 0 && !("method" in fields)) {
    if (has(doing, READ_VERB)) return { kind: "read", paths };
    if (has(doing, WRITE_VERB) || valuesAt(EDIT_KEY).length > 0) return { kind: "changed", paths };
  }
  // The first verb decides: `get_refund` looks, and `create_search_index` acts.
  const verb = doing.find((word) =>
    [LOOK_VERB, WRITE_VERB, ACT_VERB].some((kind) => kind.test(word)),
  );
  return { kind: verb && LOOK_VERB.test(verb) ? "lookup" : "action", paths };
}

/** A call as the ledger shows it: `refund(order_id=1182, amount=59.9)`. */
export function callLine({ name, input }: Call): string {
  return `${oneLine(name, 80)}(${shortValues(input, 200)})`;
}
