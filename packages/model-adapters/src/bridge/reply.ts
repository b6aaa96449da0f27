import { aiSdk } from "@windrow/messages";
import { isRecord, merge, parseJson } from "../json.js";
import type { ModelEvent, Usage } from "../model.js";
import { PAUSES, type RawReply } from "../reply.js";

type Fields = Record<string, unknown>;

/** Version 2 has plain numbers and strings where later versions have objects. */
interface Finish {
  type: "finish";
  finishReason: string | { unified: string; raw?: string };
  usage: {
    inputTokens?: number | { total?: number; cacheRead?: number; cacheWrite?: number };
    outputTokens?: number | { total?: number };
    cachedInputTokens?: number;
  };
  providerMetadata?: {
    anthropic?: { cacheCreationInputTokens?: number | null };
    bedrock?: { usage?: { cacheWriteInputTokens?: number } };
  };
}

interface Call {
  toolCallId: string;
  toolName: string;
  providerMetadata?: Fields;
}

export type StreamPart =
  | {
      type: `${"text" | "reasoning"}-${"start" | "delta" | "end"}`;
      id: string;
      delta?: string;
      providerMetadata?: Fields;
    }
  | (Call & { type: "tool-call"; input: string; providerExecuted?: boolean })
  | (Call & { type: "tool-result"; result: unknown; isError?: boolean; preliminary?: boolean })
  | { type: "error"; error: unknown }
  | Finish;

/** The provider's own words that say more than the SDK's unified reason does. */
const EXACT_REASONS = ["model_context_window_exceeded", "model_length"];

/** Returns a function that takes each part of the stream, and gives its output or the reply. */
export function assembleParts(
  provider: string,
): (part: StreamPart) => ModelEvent[] | RawReply | undefined {
  const content: Fields[] = [];
  const open = new Map<string, Fields & { text: string }>();

  function finish(part: Finish): RawReply | undefined {
    const { unified, raw } =
      typeof part.finishReason === "string"
        ? { unified: part.finishReason, raw: undefined }
        : part.finishReason;
    // Providers send `finish` even when their stream was cut, with no reason in it.
    if (!raw && ["other", "unknown", "interrupted"].includes(unified)) return undefined;
    const said = content.filter(({ type, text }) => type !== "text" || text !== "");
    const usage = readUsage(part, provider);
    return {
      message: aiSdk.read({ role: "assistant", content: said }),
      finishReason: raw && EXACT_REASONS.includes(raw) ? raw : unified,
      ...(raw && PAUSES.includes(raw) && { paused: true }),
      ...(usage && { usage }),
    };
  }

  return (part) => {
    if (part.type === "finish") return finish(part);
    if (part.type === "error") return undefined;
    // What a provider attaches to a part, such as a signature, it wants back as options.
    const options = part.providerMetadata && { providerOptions: part.providerMetadata };
    if (part.type === "tool-call") {
      const { providerMetadata, input, ...call } = part;
      const value = parseJson(input.trim() || "{}");
      content.push({ ...call, input: isRecord(value) ? value : input, ...options });
    } else if (part.type === "tool-result") {
      const { type, toolCallId, toolName, result, isError, preliminary } = part;
      const output = { type: isError ? "error-json" : "json", value: result };
      if (!preliminary) content.push({ type, toolCallId, toolName, output, ...options });
    } else if (/^(?:text|reasoning)-(?:start|delta|end)$/.test(part.type)) {
      const type = part.type.startsWith("text") ? "text" : "reasoning";
      let block = open.get(type + part.id);
      if (!block || part.type.endsWith("start")) {
        content.push((block = { type, text: "" }));
        open.set(type + part.id, block);
      }
      if (options) Object.assign(block, merge(block, options));
      block.text += part.delta ?? "";
      if (part.delta) return [{ type, text: part.delta }];
    }
    return undefined;
  };
}

function readUsage({ usage, providerMetadata: more }: Finish, provider: string): Usage | undefined {
  const {
    inputTokens: input,
    outputTokens: output,
    cachedInputTokens: cacheReadTokens = 0,
  } = usage;
  const outputTokens = (typeof output === "object" ? output.total : output) ?? 0;
  if (typeof input === "object") {
    const { total, cacheRead = 0, cacheWrite = 0 } = input;
    if (total === undefined) return undefined;
    return {
      inputTokens: total,
      cacheReadTokens: cacheRead,
      cacheWriteTokens: cacheWrite,
      outputTokens,
    };
  }
  if (input === undefined) return undefined;
  const cacheWriteTokens =
    more?.anthropic?.cacheCreationInputTokens ?? more?.bedrock?.usage?.cacheWriteInputTokens ?? 0;
  // In version 2, these providers leave the cached part out of the input.
  const cached = /anthropic|bedrock/.test(provider) ? cacheReadTokens + cacheWriteTokens : 0;
  return { inputTokens: input + cached, cacheReadTokens, cacheWriteTokens, outputTokens };
}
