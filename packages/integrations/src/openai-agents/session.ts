// A session stores a run's input as the filter last returned it, and the SDK takes an item that it
// does not know for a rewrite of the first one that is missing. Left alone, it would store the recap
// in place of the user's words. It knows its own copies by identity, and a filter may change them.
import type { AgentInputItem } from "@openai/agents";

const isFromCaller = (item: AgentInputItem): boolean => "role" in item && item.role !== "assistant";

/** `sent`, with each item that compaction made written into one of the `copies` that is not sent. */
export function inCopies(sent: AgentInputItem[], copies: AgentInputItem[]): AgentInputItem[] {
  const [given, kept] = [new Set(copies), new Set(sent)];
  const homes = new Map<AgentInputItem, AgentInputItem>();

  // A new input stays in its own copy: one that is never sent is never stored.
  for (let back = 1; ; back++) {
    const [item, copy] = [sent.at(-back), copies.at(-back)];
    if (!item || !copy || !isFromCaller(item) || !isFromCaller(copy)) break;
    if (!given.has(item) && !kept.has(copy)) homes.set(item, copy);
  }

  // The rest go in replies and results, which the session takes from elsewhere.
  const spare = copies.filter((copy) => !kept.has(copy) && !isFromCaller(copy));
  const made = sent.filter((item) => !given.has(item) && !homes.has(item));
  for (const item of [
    ...made.filter((item) => !isFromCaller(item)),
    ...made.filter(isFromCaller),
  ]) {
    const copy = spare.pop();
    if (copy) homes.set(item, copy);
  }

  return sent.map((item) => {
    const copy = homes.get(item);
    if (!copy) return item;
    for (const field of Object.keys(copy)) Reflect.deleteProperty(copy, field);
    return Object.assign(copy, item);
  });
}
