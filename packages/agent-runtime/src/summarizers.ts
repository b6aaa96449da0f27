import type { CompactOptions } from "@windrow/compaction";
import type { Message } from "@windrow/messages";
import { generate, toSummarizer, type Model } from "@windrow/model-adapters";
import { ask, recordUsage } from "./ask.js";
import { callsOf } from "./log/messages.js";
import { limitsFor, preambleOf, type Context } from "./steps/context.js";

type Summarizers = Pick<
  CompactOptions<Message>,
  "summarize" | "summarizeInContext" | "summarizerWindow"
>;

/** Compaction's options for a summary. `asSent` gives the form in which the loop sent a message. */
export function summarizers(context: Context, asSent: (message: Message) => Message): Summarizers {
  const { model, summarizer = model } = context.settings;
  if (!summarizer) return {};
  const { reply, budget } = limitsFor(context).room();
  const isOwn = summarizer === model;
  const maxOutputTokens = isOwn ? reply : summarizer.maxOutputTokens;
  const billed: Model = {
    id: summarizer.id,
    contextWindow: summarizer.contextWindow,
    maxOutputTokens,
    async *stream(request) {
      const answer = await ask(context, "summarizer", summarizer, request);
      await recordUsage(context, "summarizer", summarizer.id, answer);
      yield { ...answer, type: "finish" };
    },
  };
  const summarize = toSummarizer(billed);
  if (!isOwn) return { summarize, summarizerWindow: summarizer.contextWindow };

  const { system, tools } = preambleOf(context);
  return {
    summarize,
    summarizerWindow: budget,
    // All but the last message is as the loop sent it, so the provider reads it from its cache.
    async summarizeInContext(given, { signal, onUsage, requestPatch = context.log.state.patch }) {
      const messages = given.map(asSent);
      const request = { messages, system, tools, maxOutputTokens, requestPatch, signal };
      const { message, text, stopReason, usage } = await generate(billed, request);
      if (usage) onUsage?.(usage);
      if (stopReason !== "refusal" && callsOf(message).length === 0) return text;
      throw new Error(`${model.id} gave a refusal or a tool call for a summary`);
    },
  };
}
