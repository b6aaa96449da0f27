import type { MediaPart, ToolCallPart } from "@windrow/messages";
import type { ToolSchema } from "@windrow/model-adapters";
import * as z from "zod";
import { AgentError, check, messageOf } from "../errors.js";
import type { JsonSchema } from "../log/events.js";
import type { Result } from "../log/messages.js";
import { mediaPart, readSchema, type Schema } from "../schemas.js";
import type { ConversationRef } from "../stores/store.js";

export interface ToolContext extends ConversationRef {
  plan: string | undefined;
  /** The same on every try at this call, in any process, and unique to it. */
  idempotencyKey: string;
  signal: AbortSignal;
}

export interface Tool<Input = unknown> {
  description?: string | undefined;
  /** A zod 4 schema or a JSON Schema, of an object. */
  input: Schema;
  /** Gives text, JSON data or a `toolOutput`. A throw goes to the model as an error result. */
  run(input: Input, context: ToolContext): unknown;
  /** Whether a call that a crash cut short may be run again. Default: false. */
  repeatable?: boolean | undefined;
  /** Other names that definition files use for it, such as `Bash`. */
  aliases?: readonly string[] | undefined;
  /** The files that a call touches, for definitions with `paths`. Default: fields such as `path`. */
  paths?(input: Input): readonly string[];
}

/** Gives `run` the type of its input. */
export function tool<Zod extends z.core.$ZodType>(
  spec: Tool<z.output<Zod>> & { input: Zod },
): Tool<z.output<Zod>>;
export function tool<Input = Record<string, unknown>>(
  spec: Tool<Input> & { input: JsonSchema },
): Tool<Input>;
export function tool(spec: Tool): Tool {
  return spec;
}

const OUTPUT = Symbol.for("windrow.toolOutput");

/** A result that has media, or that is an error. */
export function toolOutput(output: {
  text: string;
  attachments?: MediaPart[] | undefined;
  isError?: boolean | undefined;
}): object {
  const { text, attachments, isError } = output;
  const result: Result = {
    output: text,
    ...(isError && { isError }),
    ...(attachments?.length && { attachments }),
  };
  return { [OUTPUT]: result };
}

const resultSchema = z.object({
  text: z.string().optional(),
  attachments: z.array(mediaPart).optional(),
});

/** Throws where a part is malformed. Once stored, such a part would fail every later request. */
export function resultOf(value: unknown): Result {
  if (typeof value !== "object" || value === null || !(OUTPUT in value)) {
    return { output: typeof value === "string" ? value : (JSON.stringify(value) ?? "") };
  }
  const result = value[OUTPUT] as Result;
  const subject = "The tool ran, but its result cannot be shown. toolOutput";
  check(resultSchema, { ...result, text: result.output }, subject);
  return { ...result, output: result.output ?? "" };
}

export interface PreparedTool {
  tool: Tool;
  schema: ToolSchema;
  checker: z.core.$ZodType;
}

export function prepareTool(name: string, tool: Tool): PreparedTool {
  const subject = `options.tools.${name}.input`;
  const { json: inputSchema, checker } = readSchema(tool.input, subject);
  if (inputSchema.type !== "object") {
    throw new AgentError("invalid_input", `${subject}: must describe an object`);
  }
  return { tool, checker, schema: { name, description: tool.description, inputSchema } };
}

export const parseInput = (input: string): unknown =>
  input.trim() === "" ? {} : JSON.parse(input);

/** The input for `run`. Throws, in words for the model, where it does not fit the schema. */
export async function checkInput(
  { name, input }: ToolCallPart,
  checker: z.core.$ZodType,
): Promise<unknown> {
  let value: unknown;
  try {
    value = parseInput(input);
  } catch (cause) {
    throw new Error(`The input of ${name} is not JSON: ${messageOf(cause)}`, { cause });
  }
  const { data, error } = await z.safeParseAsync(checker, value);
  if (error) throw new Error(`The input of ${name} is not valid:\n${z.prettifyError(error)}`);
  return data;
}

export function pathsOf(tool: Tool, input: unknown): readonly string[] {
  if (tool.paths) return tool.paths(input);
  return Object.entries(input ?? {})
    .filter(([key]) => /^(file_?)?(path|name)s?$|^files?$/i.test(key) && !/^names?$/i.test(key))
    .flatMap(([, value]) => value as unknown)
    .filter((value) => typeof value === "string");
}
