import * as z from "zod";
import type { Prompt, Step } from "../types.js";
import { lines, step } from "../wire.js";

const Part = z.object({
  type: z.string(),
  text: z.string().optional(),
  refusal: z.string().nullish(),
});
const Content = z.union([z.string(), z.array(Part)]);

const Definition = z.object({
  type: z.string(),
  name: z.string().optional(),
  description: z.string().nullish(),
  parameters: z.unknown().optional(),
  defer_loading: z.boolean().optional(),
});
const Tool = Definition.extend({ tools: z.array(Definition).optional() });
export type Tool = z.infer<typeof Tool>;

export const Item = z.object({
  type: z.string().nullish(),
  id: z.string().nullish(),
  role: z.enum(["system", "developer", "user", "assistant"]).optional(),
  content: Content.nullish(),
  call_id: z.string().nullish(),
  name: z.string().nullish(),
  arguments: z.unknown().optional(),
  input: z.string().optional(),
  output: Content.nullish().catch(undefined),
  summary: z.array(Part).optional(),
  encrypted_content: z.string().nullish(),
  tools: z.array(Tool).optional().catch(undefined),
});
export type Item = z.infer<typeof Item>;

export const Body = z.object({
  model: z.string().default(""),
  instructions: z.string().nullish(),
  input: z.preprocess(
    (input) => (typeof input === "string" ? [{ role: "user", content: input }] : input),
    z.array(Item),
  ),
  tools: z.array(Tool).nullish(),
  max_output_tokens: z.int().positive().nullish(),
  store: z.boolean().nullish(),
  truncation: z.enum(["auto", "disabled"]).nullish(),
  previous_response_id: z.string().nullish(),
});
export type Body = z.infer<typeof Body>;

// A hosted tool's call holds its own result, and has no `call_id`.
export const isCall = ({ type, call_id }: Item): boolean =>
  type === "function_call" || (!!call_id && !!type?.endsWith("_call"));
export const isOutput = ({ type, call_id }: Item): boolean =>
  !!type?.endsWith("_call_output") || (type === "tool_search_output" && !!call_id);
export const isFromModel = (item: Item): boolean =>
  item.role ? item.role === "assistant" : !isOutput(item) && item.type !== "configuration_update";

/** Codex sends its tools as an item. */
export const allTools = ({ tools, input }: Body): Tool[] => [
  ...(tools ?? []),
  ...input.flatMap((item) => (item.type === "additional_tools" && item.tools) || []),
];

function read(content: Item["content"]): Pick<Step, "text" | "images"> {
  if (!Array.isArray(content)) return { text: content ?? "", images: 0 };
  return {
    text: lines(content.map((part) => part.text ?? part.refusal)),
    images: content.filter((part) => part.type === "input_image").length,
  };
}

function addToTurn(turn: Step, item: Item): void {
  if (item.type === "reasoning") turn.reasoning = lines([turn.reasoning, read(item.summary).text]);
  else if (isCall(item)) {
    const text = typeof item.arguments === "string" ? item.arguments : (item.input ?? "");
    turn.calls.push({ id: item.call_id ?? "", name: item.name ?? "", arguments: text });
  } else turn.text = lines([turn.text, read(item.content).text]);
}

export function toPrompt({ model, instructions, input, tools }: Body): Prompt {
  const steps = instructions ? [step("system", { text: instructions })] : [];
  for (const item of input) {
    if (isOutput(item))
      steps.push(step("tool", { ...read(item.output), callId: item.call_id ?? "" }));
    else if (!isFromModel(item))
      steps.push(step(item.role === "user" ? "user" : "system", read(item.content)));
    else {
      let turn = steps.at(-1);
      if (turn?.role !== "assistant") steps.push((turn = step("assistant")));
      addToTurn(turn, item);
    }
  }
  return {
    api: "openai-responses",
    model,
    steps,
    tools: (tools ?? []).map(({ type, name, description, parameters, defer_loading }) => ({
      name: name ?? type,
      description: description ?? "",
      parameters: defer_loading ? undefined : parameters,
    })),
  };
}
