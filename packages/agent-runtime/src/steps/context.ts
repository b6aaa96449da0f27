import { countRequest, createLimits, RECALL_TOOL, type Limits } from "@windrow/compaction";
import { mayUseTool, type Definition } from "@windrow/definitions";
import type { Message, Part } from "@windrow/messages";
import type { ToolSchema } from "@windrow/model-adapters";
import type * as z from "zod";
import type { State } from "../log/events.js";
import { openLog, type Log } from "../log/log.js";
import { admit, learnedFrom } from "../log/state.js";
import type { Settings } from "../options.js";
import { toStepEvents, type StepEvent } from "../run-events.js";
import { isFork, listingOf } from "../skills.js";
import type { ConversationRef } from "../stores/store.js";
import { skillToolSchema } from "../tools/built-in.js";
import type { Trace } from "../trace.js";

const LISTING = { share: 0.1, least: 200 };

/** What a step works with. */
export interface Context {
  settings: Settings;
  log: Log;
  signal: AbortSignal;
  maxRetries?: number | undefined;
  emit: (event: StepEvent) => void;
  trace: Trace;
  /** The caller's own schema for the answer, which may check more than the log's JSON Schema. */
  checker?: z.core.$ZodType | undefined;
  /** What the last step worked out, for the next one. */
  known: { preamble?: Preamble; measured?: { messages: Message[]; tokens: number; size: Size } };
}

/** What each request carries beside its messages. */
interface Preamble {
  plan: string | undefined;
  definitions: Definition[];
  system: string | undefined;
  tools: ToolSchema[];
  tokens: number;
  hash: number;
}

/** Of a whole request. `text` leaves out messages with attachments or reasoning, as some servers do. */
type Size = Record<"counted" | "text", number>;

/** Whatever is appended through the context is also told to `emit`. */
export async function openContext(
  settings: Settings,
  ref: ConversationRef,
  given: { [Key in "emit" | "signal" | "maxRetries"]?: Context[Key] | undefined } = {},
): Promise<Context> {
  const { emit = () => {}, signal = new AbortController().signal, maxRetries } = given;
  const log = await openLog(settings.store, ref, (event, length) => {
    for (const told of toStepEvents(event, length, true)) emit(told);
  });
  return { settings, log, signal, maxRetries, emit, trace: settings.trace, known: {} };
}

/** The context for what happens inside a span. With tracing off it is the same object, which is faster. */
export function within(context: Context, trace: Trace): Context {
  return trace === context.trace ? context : { ...context, trace };
}

export function preambleOf({ settings, log, known }: Context): Preamble {
  const { plan } = log.state;
  if (known.preamble && known.preamble.plan === plan) return known.preamble;

  const { model, maxInputTokens = Infinity, definitions: options } = settings;
  const definitions = settings.resolver.resolve({ tenantId: log.ref.tenantId, plan });
  // Only a fork's lists narrow the offer. An inline skill's come in mid-turn, and would break the cache.
  const { toolLists } = admit(log.state, log.length);
  const fixedLists = log.state.depth > 0 || log.state.inbox[0]?.inherited ? toolLists : [];
  const limits = fixedLists.slice(0, fixedLists.findLastIndex(isFork) + 1);
  const isOffered = ({ name }: ToolSchema): boolean => {
    const tool = { name, aliases: settings.tools.get(name)?.tool.aliases };
    return limits.every((lists) => mayUseTool(lists, tool, { limitInline: options?.limitInline }));
  };
  const tools = [...settings.tools.values()].map(({ schema }) => schema).filter(isOffered);
  tools.push({ ...RECALL_TOOL, name: settings.recallTool });

  let listing = "";
  const skillTool = skillToolSchema(!!options?.readResource);
  if (definitions.length > 0 && isOffered(skillTool)) {
    const share = Math.floor(Math.min(model.contextWindow, maxInputTokens) * LISTING.share);
    listing = listingOf(definitions, options?.listingTokens ?? Math.max(LISTING.least, share));
    tools.push(skillTool);
  }
  const system = [settings.system, listing].filter(Boolean).join("\n\n") || undefined;
  const tokens = countRequest([], { ...settings.counting, system, tools });
  const hash = hashOf(JSON.stringify([system, tools]));
  return (known.preamble = { plan, definitions, system, tools, tokens, hash });
}

/** The state with the messages before `seen` in its view. */
export function nextRequest({ log }: Context): { state: State; seen: number } {
  // A fork is answered by a step of its own, and what came after it waits for that.
  const seen = log.state.inbox.find(({ fork }) => fork)?.position ?? log.length;
  return { state: admit(log.state, seen), seen };
}

/** Where `messages` extend those that were measured last, it looks only at the new ones. */
export function measure(context: Context, messages: Message[]): Size {
  const { tokens } = preambleOf(context);
  const last = context.known.measured;
  const isKnown = last?.tokens === tokens && last.messages.every((old, at) => old === messages[at]);
  let { counted, text } = isKnown ? last.size : { counted: tokens, text: tokens };
  for (const message of messages.slice(isKnown ? last.messages.length : 0)) {
    const size = context.settings.sizeOf(message);
    counted += size;
    if (message.parts.every(isPlain)) text += size;
  }
  return (context.known.measured = { messages, tokens, size: { counted, text } }).size;
}

const isPlain = (part: Part): boolean =>
  part.type === "text" ||
  part.type === "tool-call" ||
  (part.type === "tool-result" && !part.attachments);

/** The model's limits, with what this conversation has learned of them. */
export function limitsFor({ settings, log }: Context): Limits {
  return createLimits(settings.bounds, learnedFrom(settings.model.id, log.state));
}

/** What the system prompt and tools leave of the budget. */
export function roomOf(context: Context): number {
  return limitsFor(context).room().budget - preambleOf(context).tokens;
}

/** FNV-1a. */
function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}
