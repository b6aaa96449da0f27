// `autoRecall`: passages that are added to a user's message, and taken off at the next compaction.
import { recallUnasked } from "@windrow/compaction";
import type { Message, Part } from "@windrow/messages";
import { safeCounter } from "@windrow/tokens/families";
import { originalMessages } from "./log/messages.js";
import { limitsFor, type Context } from "./steps/context.js";

const RECALLED_SHARE = 1 / 8;

/** The passages that have left the view and clearly match the user's `text`. */
export async function recalled(context: Context, text: string): Promise<string | undefined> {
  const { settings, log } = context;
  // Only a clip or a checkpoint sets `unseen`. Before either, the view has all that the log has.
  if (!settings.autoRecall || (log.state.unseen === undefined && !log.state.hasRecap)) return;
  return recallUnasked({
    earlier: originalMessages(await settings.store.read(log.ref)),
    shown: log.state.view,
    text,
    maxTokens: Math.floor(limitsFor(context).room().budget * RECALLED_SHARE),
    count: settings.count ?? safeCounter(settings.model.id),
  });
}

const isRecalled = (part: Part, index: number): boolean =>
  index > 0 && part.type === "text" && part.text.startsWith("[windrow: earlier text");

/** Those that the model has yet to see stay. */
export function withoutRecalled(view: Message[]): Message[] {
  const answered = view.findLastIndex(({ role }) => role === "assistant");
  return view.map((message, at) =>
    at < answered && message.role === "user" && message.parts.some(isRecalled)
      ? { ...message, parts: message.parts.filter((part, index) => !isRecalled(part, index)) }
      : message,
  );
}
