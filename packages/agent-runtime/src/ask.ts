import { ModelError, type Model, type ModelRequest, type Reply } from "@windrow/model-adapters";
import type { ModelUsage } from "./log/events.js";
import { callsOf } from "./log/messages.js";
import { limitsFor, type Context } from "./steps/context.js";

/** One traced call of a model. A reply that was paid for and then failed is put on the bill. */
export function ask(
  context: Context,
  source: "model" | "summarizer",
  model: Model,
  request: ModelRequest,
): Promise<Reply> {
  return context.trace("model", { ref: context.log.ref, model, request }, async () => {
    try {
      for await (const event of model.stream(request)) {
        if (event.type === "finish") return event;
        if (source === "model" && event.type !== "tool-call") context.emit(event);
      }
    } catch (error) {
      if (!ModelError.isInstance(error) || !error.reply) throw error;
      const { kind, reply } = error;
      // A call whose input is not JSON is answered with an error, like any other bad input.
      if (kind === "invalid_response" && callsOf(reply.message).length > 0) return reply;
      await recordUsage(context, source, model.id, reply);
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
  { usage }: { usage?: Reply["usage"] | undefined },
): Promise<void> {
  if (!usage) return;
  const window = source === "model" ? limitsFor(context).room().window : undefined;
  await context.log.append(() => ({ type: "usage", source, model, usage, window }));
}
