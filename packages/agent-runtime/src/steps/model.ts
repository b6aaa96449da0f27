import { shouldCompact } from "@windrow/compaction";
import { DROP_STALE_THINKING, isBoundToPrefix, type Message } from "@windrow/messages";
import { ModelError, type Model, type ModelRequest, type Reply } from "@windrow/model-adapters";
import type { ModelUsage, State } from "../log/events.js";
import { callsOf, hasAttachments, withoutAttachments } from "../log/messages.js";
import { limitsFor, nextRequest, preambleOf, sizeOf, type Context } from "./context.js";

export const isSigned = ({ parts }: Message): boolean => parts.some(isBoundToPrefix);

export async function callModel(context: Context, step: string): Promise<void> {
  const { settings, log, signal, maxRetries } = context;
  const { state, seen, counted: whole, text } = nextRequest(context);
  const { system, tools, hash: preamble } = preambleOf(context);
  const limits = limitsFor(context);
  const { reply: maxOutputTokens, window } = limits.room();
  const { id: model } = settings.model;
  const schema = state.output?.schema;
  const output = schema?.type === "object" ? { schema } : undefined;
  const isDue = ({ epoch }: State): boolean => epoch === state.epoch;

  let refusal: unknown;
  for (const bareFrom of attempts(state.view)) {
    const messages = withoutAttachments(state.view, bareFrom);
    let counted = whole;
    for (let at = bareFrom ?? Infinity; at < messages.length; at++) {
      counted += sizeOf(messages[at]!, settings) - sizeOf(state.view[at]!, settings);
    }
    // A new system prompt or tool, as after a deploy, voids signed reasoning just as a compaction does.
    const editedFrom = state.preamble === preamble ? (bareFrom ?? Infinity) : 0;
    const patch = messages.slice(editedFrom).some(isSigned) ? DROP_STALE_THINKING : state.patch;
    const request = { messages, system, tools, output, maxOutputTokens, maxRetries, signal };

    let reply: Reply;
    try {
      reply = await ask(context, settings.model, { ...request, requestPatch: patch }, true);
    } catch (error) {
      if (!ModelError.isInstance(error)) throw error;
      await recordUsage(context, "model", model, error.reply);
      if (error.kind === "invalid_request" || error.kind === "content_filter") {
        refusal ??= error;
        continue;
      }
      if (!shouldCompact({ reason: error.kind })) throw error;
      const { limit, requested, message } = error;
      const retries = limits.reportOverflow({ counted, limit, requested, cut: !!error.reply });
      const learned = { limits: limits.state(), window: limits.room().window };
      const event = {
        type: "overflow",
        step,
        model,
        ...learned,
        ...(retries && { cause: message }),
      } as const;
      await log.append((now) => (isDue(now) ? event : undefined));
      if (retries) return;
      throw error;
    }

    const { message, stopReason, usage } = reply;
    const sent = { model, counted, text, preamble, patch, window, bareFrom };
    const key = crypto.randomUUID();
    const event = {
      type: "reply",
      step,
      seen,
      message,
      stopReason,
      key,
      request: sent,
      usage,
    } as const;
    const isFirst = await log.append((now) => (isDue(now) ? event : undefined));
    if (!isFirst) await recordUsage(context, "model", model, reply);
    return;
  }
  throw refusal;
}

/**
 * From which message on to leave attachments out. One that the provider refuses would fail every
 * later request, so a refused request is made again without the newest, and then without any.
 */
function* attempts(view: Message[]): Generator<number | undefined> {
  yield undefined;
  const answered = view.findLastIndex(({ role }) => role === "assistant");
  const newest = view.findIndex((message, at) => at > answered && hasAttachments(message));
  const oldest = view.findIndex(hasAttachments);
  yield* new Set([newest, oldest].filter((at) => at >= 0));
}

/** One traced call of a model. Where it `isHeard`, its text goes to the run's reader. */
export function ask(
  { trace, log: { ref }, emit }: Context,
  model: Model,
  request: ModelRequest,
  isHeard = false,
): Promise<Reply> {
  return trace("model", { ref, model, request }, async () => {
    try {
      for await (const event of model.stream(request)) {
        if (event.type === "finish") return event;
        if (isHeard && event.type !== "tool-call") emit(event);
      }
    } catch (error) {
      // A call whose input is not JSON is answered with an error, like any other bad input.
      const reply =
        ModelError.isInstance(error) && error.kind === "invalid_response" && error.reply;
      if (reply && callsOf(reply.message).length > 0) return reply;
      throw error;
    }
    const fault = `${model.id} ended its stream with no finish event`;
    throw new ModelError(fault, { kind: "invalid_response" });
  });
}

/** Stores what was paid for a reply that does not enter the conversation. */
export async function recordUsage(
  context: Context,
  source: ModelUsage["source"],
  model: string,
  { usage }: Pick<Reply, "usage"> = {},
): Promise<void> {
  if (!usage) return;
  const window = source === "model" ? limitsFor(context).room().window : undefined;
  await context.log.append(() => ({ type: "usage", source, model, usage, window }));
}
