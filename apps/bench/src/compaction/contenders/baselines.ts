// What people write for themselves: drop the oldest turns, or first blank the oldest results.
import type { ChatMessage } from "../chat.js";
import { carryingOn, roomIn, type Contender, type Setup } from "./contender.js";

const RESULTS_KEPT = 10;
const BLANK = "[result removed]";

/** Cuts the middle out of each text that is longer than `length`. */
function shorten(message: ChatMessage, length: number): ChatMessage {
  const cut = (text: string): string =>
    text.length > length
      ? `${text.slice(0, length / 2)}…${text.slice(text.length - length / 2)}`.toWellFormed()
      : text;
  const tool_calls = message.tool_calls?.map((call) => {
    const input = call.function.arguments;
    const shorter = input.length > length ? JSON.stringify({ input: cut(input) }) : input;
    return { ...call, function: { ...call.function, arguments: shorter } };
  });
  return { ...message, content: cut(message.content), ...(tool_calls && { tool_calls }) };
}

/** The newest steps within `share` of the room. The last always stays, cut down if it must be. */
function keepNewest(view: ChatMessage[], share: number, setup: Setup): ChatMessage[] {
  const [room, size] = [roomIn(setup), setup.count.messages];
  const starts = [...view.keys()].filter((index) => /user|assistant/.test(view[index]?.role ?? ""));
  const start = starts.find((index) => size(view.slice(index)) <= room * share) ?? starts.at(-1);
  const newest = view.slice(start);
  let kept = newest;
  for (let length = room * 4; size(kept) > room && length > 10; length *= 0.9) {
    kept = newest.map((message) => shorten(message, length));
  }
  return kept;
}

function blankOldResults(view: ChatMessage[]): ChatMessage[] {
  const old = new Set(view.filter(({ role }) => role === "tool").slice(0, -RESULTS_KEPT));
  return view.map((message) =>
    old.has(message) && message.content !== BLANK ? { ...message, content: BLANK } : message,
  );
}

const whenOverLimit =
  (share: number, first: (view: ChatMessage[]) => ChatMessage[]): Contender =>
  (setup) =>
    carryingOn(setup, (view) =>
      Promise.resolve(
        setup.count.messages(view) > roomIn(setup) ? keepNewest(first(view), share, setup) : view,
      ),
    );

export const trimTo = (share: number): Contender => whenOverLimit(share, (view) => view);
export const maskTo = (share: number): Contender => whenOverLimit(share, blankOldResults);
