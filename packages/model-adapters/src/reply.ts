import { messageRules, type Message, type ToolCallPart } from "@windrow/messages";
import { ModelError } from "./errors/model-error.js";
import { isRecord, parseJson } from "./json.js";
import type { ModelRequest, Reply, StopReason } from "./model.js";
import type { Settings } from "./settings.js";
import { requestChars, requestFloor } from "./token-floor.js";

/** A reply as the provider gave it, with the provider's own word for why it stopped. */
export interface RawReply extends Omit<Reply, "stopReason"> {
  finishReason: string;
}

const STOP_REASONS = new Map<string, StopReason>([
  ...named("stop", "stop end_turn stop_sequence eos eos_token completed"),
  ...named("stop", "tool_calls tool_use tool-calls function_call"), // The calls themselves decide.
  ...named("length", "length max_tokens max_output_tokens"),
  ...named("refusal", "refusal content_filter content-filter sensitive safety"),
]);
const WINDOW_FILLED = ["model_context_window_exceeded", "model_length"];
export const PAUSES = ["pause_turn", "compaction"];
const SERVER_FAILED = ["error", "network_error", "insufficient_system_resource", "abort"];

function named(reason: StopReason, words: string): [string, StopReason][] {
  return words.split(" ").map((word) => [word, reason]);
}

/** The calls that the caller must answer. */
export function callsOf(message: Message): ToolCallPart[] {
  return message.parts.filter(
    (part): part is ToolCallPart => part.type === "tool-call" && !part.providerExecuted,
  );
}

export function textOf(message: Message): string {
  return message.parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}

/** Gives a reply its common meaning, and throws if it is a failure that came with a 200. */
export function judgeReply(raw: RawReply, request: ModelRequest, settings: Settings): Reply {
  const { finishReason, ...content } = raw;
  const calls = callsOf(raw.message);
  const isFilled = WINDOW_FILLED.includes(finishReason);
  const stated = isFilled ? "length" : (STOP_REASONS.get(finishReason.toLowerCase()) ?? "other");
  const maxOutput = request.maxOutputTokens ?? settings.maxOutputTokens;
  let stopReason = stated;
  if (stated === "stop" && calls.length > 0) stopReason = "tool_calls";
  // llama.cpp's Responses API calls every reply complete.
  else if (stated === "stop" && raw.usage?.outputTokens === maxOutput) stopReason = "length";
  const reply: Reply = { ...content, message: fitToResend(raw.message), stopReason };
  if (PAUSES.includes(finishReason)) reply.paused = true;
  const { id } = settings;

  if (isFilled || ranOutOfWindow(reply, maxOutput, settings.contextWindow)) {
    const used = reply.usage && reply.usage.inputTokens + reply.usage.outputTokens;
    throw new ModelError(`The context window of ${id} filled before its reply was complete`, {
      kind: "context_overflow",
      ...(used && { limit: used }),
      reply,
    });
  }
  if (SERVER_FAILED.includes(finishReason)) {
    throw new ModelError(`${id} broke off its reply: ${finishReason}`, { kind: "server", reply });
  }
  if (settings.detectTruncation) checkNothingWasCut(reply, request, id);
  const isCutOff = stopReason === "length" || stopReason === "refusal";
  if (!isCutOff && calls.some((call) => !isRecord(parseJson(call.input)))) {
    throw new ModelError(`${id} called a tool with input that is not a JSON object`, {
      kind: "invalid_response",
      reply,
    });
  }
  return reply;
}

/** Providers refuse a turn that is empty, or ends in reasoning. One with no parts is never sent. */
function fitToResend(message: Message): Message {
  const end = message.parts.findLastIndex((part) =>
    part.type === "text" ? part.text.trim() : part.type !== "reasoning",
  );
  if (end < 0) return { role: "assistant", parts: [] };
  return end === message.parts.length - 1
    ? message
    : { ...message, parts: message.parts.slice(0, end + 1) };
}

/** Whether the window ended the reply, though the server said `length` or even that it was complete. */
function ranOutOfWindow({ stopReason, usage }: Reply, maxOutput: number, window: number): boolean {
  if (!usage?.inputTokens || usage.outputTokens >= maxOutput) return false;
  if (usage.requestTokens !== undefined) return false;
  const used = usage.inputTokens + usage.outputTokens;
  if (stopReason !== "length") return used === window;
  return (usage.outputTokens === 0 && used >= SMALLEST_WINDOW) || used >= window * 0.99;
}

/** Margins under a floor that is already low, because a false alarm throws a good reply away. */
const TRUNCATED_SHARE = 0.75;
const MIN_MISSING_TOKENS = 256;
/** Up to here the count is plausible, and the text need not be scanned. */
const USUAL_CHARS_PER_TOKEN = 5;
/** A smaller count is no window: Ollama, for one, reports what is left of whole messages. */
const SMALLEST_WINDOW = 512;

/** The provider does not count what precedes its own compaction, or the results that a script reads. */
function hidesText(message: Message): boolean {
  const { compaction, scriptCalls } = messageRules(message);
  return !!(compaction ?? scriptCalls);
}

/** Ollama drops the start of a prompt that is too long, and answers as if nothing had happened. */
function checkNothingWasCut(reply: Reply, request: ModelRequest, id: string): void {
  const read = reply.usage?.inputTokens;
  if (!read || read * USUAL_CHARS_PER_TOKEN >= requestChars(request)) return;
  const sent = requestFloor(request);
  if (read >= sent * TRUNCATED_SHARE || sent - read < MIN_MISSING_TOKENS) return;
  if (
    reply.usage?.requestTokens !== undefined ||
    [...request.messages, reply.message].some(hidesText)
  )
    return;
  throw new ModelError(
    `The server cut the prompt: ${id} read ${read} tokens of at least ${sent}. ` +
      "Give the server a larger context, or state its real one as contextWindow",
    { kind: "context_overflow", ...(read >= SMALLEST_WINDOW && { limit: read }), reply },
  );
}

/** Nine letters and digits, which every provider accepts. */
export function newCallId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(9)), (byte) =>
    (byte % 36).toString(36),
  ).join("");
}
