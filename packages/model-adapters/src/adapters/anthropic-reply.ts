import { anthropic } from "@windrow/messages";
import { readInputTokens } from "../input-tokens.js";
import { isRecord, parseJson } from "../json.js";
import type { Usage } from "../model.js";
import type { RawReply } from "../reply.js";
import type { Assembler, Emit } from "../transport/event-stream.js";

const COUNTS = [
  "input_tokens",
  "cache_read_input_tokens",
  "cache_creation_input_tokens",
  "output_tokens",
] as const;
type WireUsage = Partial<Record<(typeof COUNTS)[number], number | null>>;

interface Block {
  type: string;
  id?: string;
  text?: string;
  thinking?: string;
  signature?: string;
  input?: unknown;
  citations?: unknown[] | null;
}

interface Delta extends Block {
  partial_json?: string;
  citation?: unknown;
}

type StreamEvent =
  | { type: "message_start"; message: { usage?: WireUsage } }
  | { type: "content_block_start"; index: number; content_block: Block }
  | { type: "content_block_delta"; index: number; delta: Delta }
  | { type: "message_delta"; delta: { stop_reason?: string | null }; usage?: WireUsage }
  | { type: "message_stop" };

export function assembleAnthropic(emit: Emit): Assembler<StreamEvent> {
  const blocks = new Map<number, Block>();
  const inputs = new Map<Block, string>();
  const usage: WireUsage = {};
  let finishReason: string | undefined;
  let requestTokens: number | undefined;

  /** Each figure is a running total. */
  function addUsage(totals: WireUsage | undefined): void {
    for (const name of COUNTS) usage[name] = totals?.[name] || (usage[name] ?? null);
  }

  function addDelta(block: Block | undefined, { type, ...delta }: Delta): void {
    if (!block) throw new Error("a delta came before its block");
    emit("text", delta.text);
    emit("reasoning", delta.thinking);
    if (type === "input_json_delta")
      inputs.set(block, (inputs.get(block) ?? "") + (delta.partial_json ?? ""));
    else if (type === "citations_delta") (block.citations ??= []).push(delta.citation);
    else if (type === "text_delta") block.text = (block.text ?? "") + (delta.text ?? "");
    else if (type === "thinking_delta")
      block.thinking = (block.thinking ?? "") + (delta.thinking ?? "");
    else Object.assign(block, delta); // A signature, like any later kind of delta, comes whole.
  }

  function finish(): RawReply {
    if (!finishReason) throw new Error("it has no stop reason");
    const broken = new Map<string | undefined, string>();
    for (const [block, text] of inputs) {
      const input = parseJson(text);
      if (isRecord(input)) block.input = input;
      else if (text.trim()) broken.set(block.id, text);
    }
    // The API sends blank text, but does not take it back.
    const content = [...blocks.values()].filter(
      ({ type, text }) => type !== "text" || text?.trim(),
    );
    const message = anthropic.read({ role: "assistant", content });
    // The wire shape cannot hold input that is not an object, and `{}` must not stand in for it.
    for (const part of message.parts) {
      if (part.type === "tool-call") part.input = broken.get(part.id) ?? part.input;
    }
    const cacheReadTokens = usage.cache_read_input_tokens ?? 0;
    const cacheWriteTokens = usage.cache_creation_input_tokens ?? 0;
    const inputTokens = (usage.input_tokens ?? 0) + cacheReadTokens + cacheWriteTokens;
    const outputTokens = usage.output_tokens ?? 0;
    const counts: Usage = { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens };
    if (requestTokens !== undefined && requestTokens !== inputTokens)
      counts.requestTokens = requestTokens;
    return { message, finishReason, ...(inputTokens > 0 && { usage: counts }) };
  }

  return {
    add(event) {
      switch (event.type) {
        case "message_start":
          addUsage(event.message.usage);
          break;
        case "content_block_start":
          blocks.set(event.index, event.content_block);
          emit("text", event.content_block.text);
          emit("reasoning", event.content_block.thinking);
          break;
        case "content_block_delta":
          addDelta(blocks.get(event.index), event.delta);
          break;
        case "message_delta":
          addUsage(event.usage);
          requestTokens = readInputTokens({ ...event, usage: { ...event.usage, ...usage } }) ?? 0;
          finishReason = event.delta.stop_reason ?? finishReason;
          break;
        case "message_stop":
          return finish();
      }
      return undefined;
    },
  };
}
