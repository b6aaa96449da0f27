import * as z from "zod";
import type { Prompt, Step } from "../types.js";
import { lines, step } from "../wire.js";

const Part = z.object({
  type: z.string(),
  text: z.string().optional(),
  refusal: z.string().nullish(),
  thinking: z.union([z.string(), z.array(z.object({ text: z.string().optional() }))]).optional(),
});

const ToolCall = z.object({
  id: z.string(),
  function: z.object({ name: z.string(), arguments: z.string() }),
  extra_content: z
    .object({ google: z.object({ thought_signature: z.string().optional() }).optional() })
    .nullish(),
});

type Part = z.infer<typeof Part>;

const Message = z.object({
  role: z.enum(["system", "developer", "user", "assistant", "tool"]),
  content: z.union([z.string(), z.array(Part)]).nullish(),
  refusal: z.string().nullish(),
  name: z.string().nullish(),
  reasoning_content: z.string().nullish(),
  tool_calls: z.array(ToolCall).nullish(),
  tool_call_id: z.string().nullish(),
  prefix: z.boolean().optional(),
});
export type Message = z.infer<typeof Message>;

const Tool = z.object({
  function: z.object({
    name: z.string(),
    description: z.string().nullish(),
    parameters: z.unknown().optional(),
  }),
});

export const Body = z.object({
  model: z.string().default(""),
  messages: z.array(Message).min(1),
  tools: z.array(Tool).nullish(),
  reasoning_effort: z.string().nullish(),
  max_tokens: z.int().positive().nullish(),
  max_completion_tokens: z.int().positive().nullish(),
  stream_options: z.object({ include_usage: z.boolean().optional() }).nullish(),
  thinking: z.object({ type: z.string() }).optional(),
});
export type Body = z.infer<typeof Body>;

function toStep({ role, content, ...message }: Message): Step {
  const parts: Part[] =
    typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
  const thoughts = parts.flatMap(({ thinking }) =>
    Array.isArray(thinking) ? thinking.map((part) => part.text) : thinking,
  );
  return step(role === "developer" ? "system" : role, {
    text: lines([...parts.map((part) => part.text ?? part.refusal), message.refusal]),
    reasoning: lines([message.reasoning_content, ...thoughts]),
    calls: (message.tool_calls ?? []).map((call) => ({ id: call.id, ...call.function })),
    images: parts.filter((part) => part.type === "image_url").length,
    callId: message.tool_call_id ?? undefined,
    name: message.name ?? undefined,
  });
}

export function toPrompt({ model, messages, tools }: Body): Prompt {
  return {
    api: "openai-chat",
    model,
    steps: messages.map(toStep),
    tools: (tools ?? []).map(({ function: { name, description, parameters } }) => ({
      name,
      description: description ?? "",
      parameters,
    })),
  };
}
