// A part that the provider refuses would fail every later request. So a refused request is made again
// with less in it, and what was left out of the one that is answered stays out of the view.
import type { Message, Part } from "@windrow/messages";
import type { Withheld } from "./events.js";

const notice = (what: string): string => `[${what} is left out, because the provider refused it.]`;
const asPart = (what: string): Part => ({
  type: "text",
  text: `<harness>${notice(what)}</harness>`,
});

export function hasAttachments({ parts }: Message): boolean {
  return parts.some(
    (part) => part.type === "media" || (part.type === "tool-result" && !!part.attachments?.length),
  );
}

/** What to try without, the least first. Text goes only for a filter, and never the user's newest. */
export function thingsToWithhold(view: Message[], isFiltered: boolean): Withheld[] {
  const unanswered = view.findLastIndex(({ role }) => role === "assistant") + 1;
  const newest = view.findIndex((message, at) => at >= unanswered && hasAttachments(message));
  const starts = [...new Set([newest, view.findIndex(hasAttachments)])].filter((at) => at >= 0);
  const textUntil = view.length - (view.at(-1)?.role === "user" ? 1 : 0);
  const text = isFiltered && unanswered < textUntil ? [{ from: unanswered, textUntil }] : [];
  return [...starts.map((from) => ({ from })), ...text];
}

/** `messages` with a notice in place of each part that is withheld. */
export function withhold(messages: Message[], withheld: Withheld | undefined): Message[] {
  if (!withheld) return messages;
  const { from, textUntil = 0 } = withheld;
  function replace(part: Part, at: number): Part {
    if (part.type === "media") return asPart("An attachment");
    if (part.type === "text" && at < textUntil) return asPart("A message");
    if (part.type !== "tool-result") return part;
    const { attachments, ...result } = part;
    if (at < textUntil) return { ...result, output: notice("The result") };
    if (!attachments?.length) return part;
    return { ...result, output: `${part.output}\n${notice("An attachment")}` };
  }
  return messages.map((message, at) =>
    at >= from && (at < textUntil || hasAttachments(message))
      ? { ...message, parts: message.parts.map((part) => replace(part, at)) }
      : message,
  );
}
