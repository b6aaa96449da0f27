import { shouldCompact } from "@windrow/compaction";
import { DROP_STALE_THINKING, isBoundToPrefix, type Message } from "@windrow/messages";
import { ModelError } from "@windrow/model-adapters";
import { ask, recordUsage } from "../ask.js";
import type { EventBody, Withheld } from "../log/events.js";
import { thingsToWithhold, withhold } from "../log/withheld.js";
import { outputRequest } from "../output.js";
import { limitsFor, measure, nextRequest, preambleOf, type Context } from "./context.js";

export const isSigned = ({ parts }: Message): boolean => parts.some(isBoundToPrefix);

const isRefusal = (error: unknown): error is ModelError =>
  ModelError.isInstance(error) && ["invalid_request", "content_filter"].includes(error.kind);

export async function callModel(context: Context, step: string): Promise<void> {
  const { settings, log, signal, maxRetries } = context;
  const { state, seen } = nextRequest(context);
  const { system, tools, hash: preamble } = preambleOf(context);
  const limits = limitsFor(context);
  const { reply: maxOutputTokens, window } = limits.room();
  const { id: model } = settings.model;
  const append = (event: EventBody): Promise<boolean> =>
    log.append(({ epoch }) => (epoch === state.epoch ? event : undefined));

  async function attempt(withheld?: Withheld): Promise<void> {
    const messages = withhold(state.view, withheld);
    const size = measure(context, messages);
    // A new system prompt or tool, as after a deploy, voids signed reasoning just as a compaction does.
    const editedFrom = state.preamble === preamble ? (withheld?.from ?? Infinity) : 0;
    const patch = messages.slice(editedFrom).some(isSigned) ? DROP_STALE_THINKING : state.patch;
    const sent = { messages, system, tools, maxOutputTokens, requestPatch: patch };
    try {
      const asked = { ...sent, ...outputRequest(state), maxRetries, signal };
      const answer = await ask(context, "model", settings.model, asked);
      const { message, stopReason, paused, usage } = answer;
      const request = { model, ...size, preamble, patch, window, withheld };
      const reply = { step, seen, message, stopReason, paused, request, usage };
      const isFirst = await append({ type: "reply", key: crypto.randomUUID(), ...reply });
      if (!isFirst) await recordUsage(context, "model", model, reply);
    } catch (error) {
      if (!ModelError.isInstance(error) || !shouldCompact({ reason: error.kind })) throw error;
      const { limit, requested, message, reply } = error;
      const retries = limits.reportOverflow({ ...size, limit, requested, cut: !!reply });
      const learned = { model, limits: limits.state(), window: limits.room().window };
      await append({ type: "overflow", step, ...learned, ...(retries && { cause: message }) });
      if (!retries) throw error;
    }
  }

  await attempt().catch(async (refusal: unknown) => {
    if (!isRefusal(refusal)) throw refusal;
    for (const withheld of thingsToWithhold(state.view, refusal.kind === "content_filter")) {
      try {
        return await attempt(withheld);
      } catch (error) {
        if (!isRefusal(error)) throw error;
      }
    }
    throw refusal;
  });
}
