// The tools that the caller runs. Each has an item type for its calls and one for its outputs.
import { readBody, writeBody } from "../content.js";
import { each, fromJson, inputObject, isFields } from "../fields.js";
import { object, string, toJson, type Fields } from "../fields.js";
import { isImage, urlOf } from "../media.js";
import type { ToolCallPart, ToolResultPart } from "../message.js";
import { leftover } from "../native.js";
import { note, notesOf, readBlock, writeBlock } from "./openai-responses-content.js";

/** For each type of call, the field that holds its input and, if it is built in, the tool's name. */
const TOOLS = new Map<string, { field: string; builtIn?: string }>([
  ["function_call", { field: "arguments" }],
  ["custom_tool_call", { field: "input" }],
  ["shell_call", { field: "action", builtIn: "shell" }],
  ["local_shell_call", { field: "action", builtIn: "local_shell" }],
  ["apply_patch_call", { field: "operation", builtIn: "apply_patch" }],
  ["computer_call", { field: "action", builtIn: "computer" }],
]);

/** One white pixel. A computer call's output must be a screenshot, even when that is gone. */
const BLANK_SCREEN =
  "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg==";

export function readToolItem(
  item: Fields,
  kind: string,
): ToolCallPart | ToolResultPart | undefined {
  const tool = TOOLS.get(kind);
  if (!tool) return TOOLS.has(kind.replace(/_output$/, "")) ? readOutput(item, kind) : undefined;
  const { builtIn } = tool;
  const field = builtIn && item.actions != null ? "actions" : tool.field;
  const call: ToolCallPart = {
    type: "tool-call",
    id: string(item.call_id, "call_id"),
    name: builtIn ?? string(item.name, "name"),
    input: builtIn ? toJson(item[field] ?? undefined, field) : string(item[field], field),
  };
  if (item.async === true) call.background = true;
  const rest = leftover(item, "type", "call_id", field, builtIn ? field : "name");
  return note(call, { kind, field, rest });
}

export function writeCall(part: ToolCallPart): Fields {
  const { id, name, input } = part;
  const { kind = "function_call", field = "arguments", rest } = notesOf(part);
  const item = { type: kind, call_id: id, ...rest };
  if (!TOOLS.get(kind)?.builtIn) return { ...item, name, [field]: input };
  if (input === "") return item;
  return { ...item, [field]: field === "actions" ? (fromJson(input) ?? []) : inputObject(input) };
}

function readOutput(item: Fields, kind: string): ToolResultPart {
  // The SDK's type for this one output has the call's id in `id`.
  const field = kind === "local_shell_call_output" && item.call_id == null ? "id" : "call_id";
  const id = string(item[field] ?? (typeof item.name === "string" ? "" : undefined), field);
  const result: ToolResultPart = { type: "tool-result", id, output: "" };
  if (typeof item.name === "string") result.name = item.name;
  if (item.status === "failed") result.isError = true;
  const notes = { kind, field, rest: leftover(item, "type", field, "output") };

  if (kind === "computer_call_output") {
    const screen = object(item.output, "output");
    const part = screen.image_url === BLANK_SCREEN ? undefined : readBlock(screen);
    if (part && part.type !== "text") result.attachments = [part];
    return note(result, notes);
  }
  if (kind === "shell_call_output") {
    if (each(item.output, "output", hasFailed).includes(true)) result.isError = true;
    return note({ ...result, output: toJson(item.output, "output") }, notes);
  }
  const absent = kind === "apply_patch_call_output" && item.output == null;
  const { body, layout } = readBody(absent ? "" : item.output, "output", readBlock);
  return note({ ...result, ...body }, { ...notes, layout, absent });
}

function hasFailed({ outcome }: Fields): boolean {
  return isFields(outcome) && outcome.exit_code !== 0;
}

/** Gives a result from elsewhere the type of output that its call wants. */
export function answer(result: ToolResultPart, call: ToolCallPart): ToolResultPart {
  const { kind } = notesOf(call);
  if (!kind || notesOf(result).kind) return result;
  return note({ ...result }, { kind: `${kind}_output` });
}

export function writeOutput(part: ToolResultPart): Fields {
  const { kind = "function_call_output", field, rest, layout, absent } = notesOf(part);
  const item: Fields = { type: kind, ...rest };
  if (part.id || !field || !part.name) item[field ?? "call_id"] = part.id;
  if (kind === "computer_call_output") return { ...item, output: writeScreen(part) };
  if (kind === "shell_call_output") return { ...item, output: writeShellOutput(part) };
  if (kind === "local_shell_call_output" && !field) item.id = part.id;
  if (kind === "apply_patch_call_output") item.status = part.isError ? "failed" : "completed";
  if (absent && part.output === "") return item;
  const takesBlocks =
    layout || kind === "function_call_output" || kind === "custom_tool_call_output";
  const output = takesBlocks ? writeBody(part, layout, (block) => writeBlock(block)) : part.output;
  return { ...item, output };
}

function writeScreen({ attachments = [] }: ToolResultPart): unknown {
  const [screen] = attachments;
  if (screen && (screen.type === "opaque" || notesOf(screen).kind)) return writeBlock(screen);
  const url = screen && isImage(screen) ? urlOf(screen) : undefined;
  return { type: "computer_screenshot", image_url: url ?? BLANK_SCREEN };
}

/** A list of runs. Text that is no longer such a list becomes the output of one run. */
function writeShellOutput({ output, isError = false }: ToolResultPart): unknown {
  const runs = fromJson(output);
  const isRun = (run: unknown): run is Fields =>
    isFields(run) &&
    typeof run.stdout === "string" &&
    typeof run.stderr === "string" &&
    isFields(run.outcome);
  if (Array.isArray(runs) && runs.every(isRun)) return runs;
  return [{ stdout: output, stderr: "", outcome: { type: "exit", exit_code: isError ? 1 : 0 } }];
}
