import { shouldCompact } from "@windrow/compaction";
import { DROP_STALE_THINKING, isBoundToPrefix, type RequestPatch } from "@windrow/messages";
import { ModelError, type ModelRequest, type Reply } from "@windrow/model-adapters";
import type { OverflowEvent, State } from "../log/events.js";
import { callsOf } from "../log/messages.js";
import { calibrate } from "../log/state.js";
import { nextRequest, preambleOf, windowOf, type Context } from "./context.js";

/** How often one request is made smaller before the overflow is given up on. */
const OVERFLOW_RETRIES = 4;
/** Where an overflow is unexplained, later requests are at most this share of the refused one. */
const AFTER_OVERFLOW = 0.85;

export async function callModel(context: Context, step: string): Promise<void> {
  const { settings, log, signal, maxRetries, emit } = context;
  const { state, seen, counted } = nextRequest(context);
  const { system, tools, hash: preamble } = preambleOf(context);
  const window = windowOf(settings, state);
  const patch = patchFor(state, preamble);
  const isDue = ({ epoch }: State): boolean => epoch === state.epoch;

  let reply: Reply;
  try {
    reply = await streamReply(context, {
      messages: state.view,
      system,
      tools,
      maxOutputTokens: window.reply,
      requestPatch: patch,
      maxRetries,
      signal,
    });
  } catch (error) {
    if (!ModelError.isInstance(error) || !shouldCompact({ reason: error.kind })) throw error;
    if (state.overflows >= OVERFLOW_RETRIES) throw error;
    const event = { type: "overflow", step, ...lessonOf(error, context, state, counted) } as const;
    if (await log.append((now) => (isDue(now) ? event : undefined))) {
      emit({
        type: "overflow",
        message: error.message,
        window: windowOf(settings, log.state).size,
      });
    }
    return;
  }

  const { message, stopReason, usage } = reply;
  const request = { model: settings.model.id, counted, preamble, patch };
  const key = crypto.randomUUID();
  const event = { type: "reply", step, seen, message, stopReason, key, request, usage } as const;
  const isFirst = await log.append((now) => (isDue(now) ? event : undefined));
  if (usage) emit({ type: "usage", source: "model", usage, window: window.size });
  if (!isFirst) return;
  for (const { id, name, input } of log.state.round?.calls ?? []) {
    emit({ type: "tool-call", id, name, input });
  }
}

async function streamReply({ settings, emit }: Context, request: ModelRequest): Promise<Reply> {
  try {
    for await (const event of settings.model.stream(request)) {
      if (event.type === "finish") return event;
      if (event.type !== "tool-call") emit(event);
    }
  } catch (error) {
    // A call whose input is not JSON is answered with an error, like any other bad input.
    const reply = ModelError.isInstance(error) && error.kind === "invalid_response" && error.reply;
    if (reply && callsOf(reply.message).length > 0) return reply;
    throw error;
  }
  const fault = `${settings.model.id} ended its stream with no finish event`;
  throw new ModelError(fault, { kind: "invalid_response" });
}

/** A new system prompt or tool, as after a deploy, voids signed reasoning just as a compaction does. */
function patchFor(state: State, preamble: number): RequestPatch | undefined {
  const isVoid =
    state.preamble !== preamble && state.view.some(({ parts }) => parts.some(isBoundToPrefix));
  return isVoid ? DROP_STALE_THINKING : state.patch;
}

/** What to believe after an overflow. Whatever the error says, the next request will be smaller. */
function lessonOf(
  { limit, requested }: ModelError,
  { settings }: Context,
  state: State,
  counted: number,
): Omit<OverflowEvent, "type" | "step"> {
  const before = windowOf(settings, state);
  // Some servers count the reply's room in `requested`, and do not say so.
  const reported = (requested ?? 0) - before.reply;
  const report = reported > before.meter.predict(counted) ? { counted, reported } : undefined;
  const known = calibrate(state, settings.model.id, report);
  const { model, ceiling } = known;
  const window = limit ?? known.window;
  const after = windowOf(settings, state, { ...known, window });
  const isExplained = after.budget < counted || after.reply < before.reply;
  const lowered = Math.floor(counted * AFTER_OVERFLOW);
  return { model, report, window, ceiling: isExplained ? ceiling : lowered };
}
