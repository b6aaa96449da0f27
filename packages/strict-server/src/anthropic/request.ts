import * as z from "zod";
import type { Problem, Prompt, Step } from "../types.js";
import { lines, step } from "../wire.js";

const blocksOf = <T extends z.ZodType>(block: T): z.ZodType<z.infer<T>[]> =>
  z.preprocess(
    (content) => (typeof content === "string" ? [{ type: "text", text: content }] : content),
    z.array(block),
  );

const cache_control = z.object({ type: z.literal("ephemeral") }).nullish();

const Leaf = z.object({
  type: z.string(),
  text: z.string().optional(),
  source: z.unknown().optional(),
  tool_name: z.string().optional(),
  cache_control,
});

const Block = Leaf.extend({
  id: z.string().optional(),
  name: z.string().optional(),
  input: z.record(z.string(), z.unknown()).optional(),
  tool_use_id: z.string().optional(),
  // The results of hosted tools have other shapes, which no rule looks into.
  content: z
    .preprocess((content) => content || [], blocksOf(Leaf))
    .catch([])
    .default([]),
  is_error: z.boolean().default(false),
  thinking: z.string().optional(),
  signature: z.string().nullish(),
  data: z.string().optional(),
  caller: z.object({ tool_id: z.string().optional() }).nullish(),
  tool: z
    .object({
      type: z.string(),
      name: z.string().optional(),
      definition: z.object({ name: z.string().optional() }).optional(),
    })
    .optional(),
});

const Tool = z.object({
  name: z.string().default(""),
  defer_loading: z.boolean().optional(),
  description: z.string().default(""),
  input_schema: z.unknown().optional(),
  cache_control,
});

export const Body = z.object({
  model: z.string().default(""),
  system: z.preprocess((system) => system || [], blocksOf(Leaf)).default([]),
  messages: z
    .array(
      z.object({
        role: z.enum(["user", "assistant", "system"]),
        content: blocksOf(Block).default([]),
        output_config: z.object({}).nullish(),
      }),
    )
    .min(1),
  tools: z.array(Tool).default([]),
  max_tokens: z.int().positive().optional(),
  temperature: z.number().optional(),
  top_p: z.number().optional(),
  top_k: z.number().optional(),
  cache_control,
  thinking: z
    .object({
      type: z.enum(["adaptive", "enabled", "disabled", "between_tools"]),
      block_binding: z
        .object({ prefix_mismatch_behavior: z.enum(["error", "drop_block"]).nullish() })
        .nullish(),
    })
    .optional(),
});
export type Body = z.infer<typeof Body>;
export type Block = z.infer<typeof Block> & { path: string };

/** Neighbouring messages of one role, which the API merges. */
export interface Turn {
  role: "user" | "assistant" | "system";
  path: string;
  blocks: Block[];
}

export const at = (path: string, rule: string, message: string): Problem => ({
  rule,
  path,
  message: `${path}: ${message}`,
});

export const isThinking = ({ type }: Block): boolean =>
  type === "thinking" || type === "redacted_thinking";

/** Whether `model` is a Claude from before this version. An unknown name is the newest. */
export function isBefore(version: number, model: string): boolean {
  const [, major, minor = 0] = /claude-(?:[a-z]+-)?(\d)(?:-(\d)\b)?/.exec(model) ?? [];
  return Number(`${major}.${minor}`) < version;
}

export function toTurns({ messages }: Body): Turn[] {
  const turns: Turn[] = [];
  for (const [index, { role, content }] of messages.entries()) {
    // A system message that only changes the settings may stand anywhere.
    if (role === "system" && content.length === 0) continue;
    const path = `messages.${index}`;
    let turn = turns.at(-1);
    if (turn?.role !== role) turns.push((turn = { role, path, blocks: [] }));
    for (const [n, block] of content.entries())
      turn.blocks.push({ ...block, path: `${path}.content.${n}` });
  }
  return turns;
}

function read(
  blocks: z.infer<typeof Leaf>[],
): Required<Pick<Step, "text" | "images" | "cacheMark">> {
  return {
    text: lines(blocks.map((block) => block.text)),
    images: blocks.filter((block) => block.type === "image").length,
    cacheMark: blocks.some((block) => block.cache_control),
  };
}

function toSteps({ role, blocks }: Turn): Step[] {
  if (role !== "assistant")
    // One step a block, so that a cached prefix can end at any of them.
    return blocks.map((block) =>
      block.type === "tool_result"
        ? step("tool", { ...read([block, ...block.content]), callId: block.tool_use_id })
        : step(role, read([block])),
    );
  const calls = blocks
    .filter((block) => block.type === "tool_use")
    .map(({ id = "", name = "", input }) => ({ id, name, arguments: JSON.stringify(input ?? {}) }));
  return [step(role, { ...read(blocks), calls, reasoning: lines(blocks.map((b) => b.thinking)) })];
}

/** Nothing before the last summary reaches the model, nor what a script's own calls return. */
function visible(turns: Turn[]): Turn[] {
  const isSummary = ({ type, content }: Block): boolean =>
    type === "compaction" && content.length > 0;
  const start = turns.findLastIndex(({ blocks }) => blocks.some(isSummary));
  const fromScript = new Set<string | undefined>();
  return turns.slice(Math.max(0, start)).map((turn) => ({
    ...turn,
    blocks: turn.blocks.flatMap((block) => {
      if (block.caller?.tool_id && block.id) fromScript.add(block.id);
      if (isSummary(block)) return { ...block, text: read(block.content).text };
      return fromScript.has(block.tool_use_id) ? { ...block, content: [] } : block;
    }),
  }));
}

export function toPrompt(body: Body, all = toTurns(body)): Prompt {
  const turns = visible(all);
  const blocks = turns.flatMap((turn) => turn.blocks.flatMap((block) => block.content));
  const loaded = new Set(blocks.map((block) => block.tool_name));
  const tools = body.tools.filter(({ name, defer_loading }) => !defer_loading || loaded.has(name));
  const steps = [
    ...body.system.map((block) => step("system", read([block]))),
    ...turns.flatMap(toSteps),
  ];
  const last = steps.at(-1);
  if (last && body.cache_control) last.cacheMark = true;
  return {
    api: "anthropic",
    model: body.model,
    steps,
    tools: tools.map(({ name, description, input_schema, cache_control }) => ({
      name,
      description,
      parameters: input_schema,
      cacheMark: !!cache_control,
    })),
  };
}
