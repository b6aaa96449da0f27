import {
  countRequest,
  createCompactor,
  InvalidInputError,
  type Compactor,
  type CompactorOptions,
  type CompactorState,
  type CompactResult,
  type StepOptions,
} from "@windrow/compaction";
import { knownWindow, type Classification } from "@windrow/model-adapters";
import type { LRUCache } from "lru-cache";
import { toHex } from "./bytes.js";
import { canPatch, withMessages, type Call, type Outgoing } from "./call.js";
import type { Conversation, Live, LiveConversations } from "./conversations.js";
import { namePrefixes } from "./identity.js";
import { dig } from "./json.js";
import type { Metrics } from "./metrics.js";
import type { Settings } from "./options.js";
import type { FindPlace } from "./states.js";
import { createSummarizers } from "./summarizer.js";

/** The limit for a model whose window is not known, until the upstream shows one. */
const NO_LIMIT = Number.MAX_SAFE_INTEGER;

export interface Context {
  settings: Settings;
  metrics: Metrics;
  findPlace: FindPlace;
  live: LiveConversations;
  /** By scope and model, what the upstream has shown. A new conversation starts from it. */
  lessons: LRUCache<string, CompactorState>;
}

/** One request of a conversation, with its retries. */
export interface Turn {
  /** What to send, or `undefined` if the client's own bytes will do. Rejects if nothing fits. */
  prepare: () => Promise<Outgoing | undefined>;
  /** Settles when the shared store has what `prepare` decided, or has failed. */
  saved: () => Promise<unknown>;
  /** Whether a smaller request is worth a try. */
  reportOverflow: (cause: Classification, mayRetry: boolean) => boolean;
  /** `isAnswered` is false where the upstream refused the request, or was not reached. */
  finish: (isAnswered: boolean, inputTokens?: number) => void;
  /** By estimate, for the last `prepare`. */
  tokens: () => { sent: number; saved: number };
}

function chooseLimit({ api, json, model }: Call, maxTokens: number | undefined): StepOptions {
  if (maxTokens !== undefined) return { maxTokens };
  const positive = (value: unknown): number | undefined =>
    Number.isSafeInteger(value) && Number(value) > 0 ? Number(value) : undefined;
  // Ollama's window is what it is told, whatever the model could take.
  const contextWindow =
    api.format.name === "ollama"
      ? positive(dig(json.fields, "options", "num_ctx"))
      : knownWindow(model);
  return { contextWindow, maxOutputTokens: positive(api.maxOutputTokens(json.fields)) };
}

export async function startTurn(call: Call, context: Context): Promise<Turn> {
  const { settings, metrics, live, lessons } = context;
  const { api, model, messages, json, scope } = call;
  const { format } = api;

  const subject = `${format.name} ${model}`;
  const read = messages.map((message) => format.read(message));
  const place = await context.findPlace(scope, namePrefixes(read, subject));
  const id = place.found?.id ?? toHex(crypto.getRandomValues(new Uint8Array(6)));
  const about = { conversation: id, model };

  const earlier = live.get(id);
  const figures = earlier?.figures ?? startFigures(id, call);
  const conversation: Live = { figures, api, scope: scope.name, json };
  live.set(id, conversation);

  const scale = { format, model, count: settings.count };
  const lessonKey = `${scope.name} ${subject}`;
  const options = {
    ...scale,
    maxTokens: settings.maxTokens ?? NO_LIMIT,
    autoRecall: settings.autoRecall ?? true,
    canPatch: canPatch(api),
    // A summary written ahead stays in this process, and the next request may go to another.
    summarizeAhead: !!settings.summarize && !settings.store,
  };
  const compactor =
    earlier?.idle && earlier.idle.state === place.found?.state
      ? earlier.idle.compactor
      : (resume(options, place.found?.state) ??
        createCompactor({ ...options, state: lessons.get(lessonKey) }));
  const beside = { system: api.system(json.fields) ?? "", tools: json.fields.tools ?? [] };
  const summarizers = settings.summarize && createSummarizers(call);

  let removed = place.found?.removed ?? 0;
  let [sent, isLandmark] = [0, false];
  let saving: Promise<unknown> = Promise.resolve();

  function save(state = JSON.stringify(compactor.state())): string {
    saving = place.save({ id, state, removed, isLandmark });
    return state;
  }

  function noteCompaction({ messages: kept, receipt }: CompactResult<unknown>): void {
    const count = (some: unknown[]): number => countRequest(some, { ...scale, ...beside });
    removed = Math.max(1, Math.round(receipt.tokensAfter * (count(messages) / count(kept) - 1)));
    isLandmark = true;
    figures.compactions++;
    metrics.add("compactions");
    settings.onEvent({ type: "compaction", ...about, receipt });
  }

  return {
    async prepare() {
      const limit = chooseLimit(call, settings.maxTokens);
      const step = { ...beside, ...limit, ...summarizers, signal: call.signal };
      const result = await compactor.prepare(messages, step);
      const { receipt } = result;
      if (receipt.compacted) noteCompaction(result);
      for (const reason of receipt.warnings)
        settings.onEvent({ type: "warning", ...about, reason });
      sent = receipt.tokensAfter;
      // An edit can undo every compaction.
      if (isSameList(result.messages, messages)) removed = 0;
      figures.maxTokens = receipt.maxTokens < NO_LIMIT / 2 ? receipt.maxTokens : undefined;
      // The next request may come before this one ends, and must find what was decided.
      save(receipt.compacted || receipt.recalledTokens ? undefined : place.found?.state);
      // A history that fits is not ours to repair.
      return removed === 0 ? undefined : withMessages(call, result);
    },
    saved: () => saving,
    reportOverflow(cause, mayRetry) {
      const isRetried = compactor.reportOverflow(cause) && mayRetry;
      metrics.add("overflows");
      settings.onEvent({ type: "overflow", ...about, isRetried });
      return isRetried;
    },
    finish(isAnswered, inputTokens) {
      if (isAnswered) {
        compactor.reportUsage(inputTokens);
        lessons.set(lessonKey, compactor.learned());
        figures.lastTokens = inputTokens ?? sent;
        figures.tokensSent += figures.lastTokens;
        figures.tokensSaved += removed;
        metrics.add("tokens_sent", figures.lastTokens);
        metrics.add("tokens_saved", removed);
      }
      figures.requests++;
      figures.lastSeen = new Date();
      conversation.idle = { compactor, state: save() };
    },
    tokens: () => ({ sent, saved: removed }),
  };
}

/** A replica of a newer release may have left a state that this one cannot read. */
function resume(options: CompactorOptions, state: string | undefined): Compactor | undefined {
  if (state === undefined) return undefined;
  try {
    return createCompactor({ ...options, state: JSON.parse(state) as CompactorState });
  } catch (error) {
    if (InvalidInputError.isInstance(error)) return undefined;
    throw error;
  }
}

function startFigures(id: string, { api, model }: Call): Conversation {
  const totals = { requests: 0, compactions: 0, tokensSent: 0, tokensSaved: 0, lastTokens: 0 };
  return { id, model, api: api.format.name, lastSeen: new Date(), ...totals, maxTokens: undefined };
}

function isSameList(some: readonly unknown[], others: readonly unknown[]): boolean {
  return some.length === others.length && some.every((each, index) => each === others[index]);
}
