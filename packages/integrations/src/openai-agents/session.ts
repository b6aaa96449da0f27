// A session stores a run's input as the filter last returned it, and the SDK takes an item that it
// does not know for a rewrite of the first one that is missing. Left alone, it would store the recap
// in place of the user's words. It knows its own copies by identity, and a filter may change them.
import type { AgentInputItem } from "@openai/agents";

const isFromCaller = (item: AgentInputItem): boolean => "role" in item && item.role !== "assistant";

/** The text to which `autoRecall` adds, if the item is the user's. */
function lastText(item: AgentInputItem): string | undefined {
  if (!("role" in item) || item.role !== "user") return undefined;
  if (typeof item.content === "string") return item.content;
  return item.content.findLast((block) => block.type === "input_text")?.text;
}

/** Gives what `autoRecall` added an item of its own, so that the user's is stored as it was written. */
function partAdditions(
  request: AgentInputItem[],
  copies: AgentInputItem[],
): { sent: AgentInputItem[]; additions: Set<AgentInputItem> } {
  const [given, kept] = [new Set(copies), new Set(request)];
  const originals = copies.filter((copy) => !kept.has(copy) && lastText(copy) !== undefined);
  const additions = new Set<AgentInputItem>();
  // From the end, since the user may have said the same before.
  const parted = request.toReversed().map((item) => {
    const text = given.has(item) ? undefined : lastText(item);
    if (text === undefined) return [item];
    const index = originals.findLastIndex((copy) =>
      text.startsWith(`${lastText(copy)}\n\n[windrow`),
    );
    const [original] = index < 0 ? [] : originals.splice(index);
    if (!original) return [item];
    const content = text.slice(lastText(original)?.length).trimStart();
    const addition: AgentInputItem = { type: "message", role: "user", content };
    additions.add(addition);
    return [original, addition];
  });
  return { sent: parted.reverse().flat(), additions };
}

/** `request`, with each item that compaction made written into one of the `copies` that is not sent. */
function inCopies(request: AgentInputItem[], copies: AgentInputItem[]): AgentInputItem[] {
  const { sent, additions } = partAdditions(request, copies);
  const [given, kept] = [new Set(copies), new Set(sent)];
  const homes = new Map<AgentInputItem, AgentInputItem>();

  // A new input stays in its own copy: one that is never sent is never stored.
  for (let back = 1; ; back++) {
    const [item, copy] = [request.at(-back), copies.at(-back)];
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

  return sent.flatMap((item) => {
    const copy = homes.get(item);
    // Only a fold leaves copies to spare, and an addition with none would be stored as the user's.
    if (!copy) return additions.has(item) ? [] : item;
    for (const field of Object.keys(copy)) Reflect.deleteProperty(copy, field);
    return Object.assign(copy, item);
  });
}

/**
 * Items for the compactor to keep, and the way back to the SDK's `copies`. Those are overwritten,
 * while a summary that is written ahead has yet to read the history.
 */
export function detach(copies: AgentInputItem[]): {
  items: AgentInputItem[];
  restore: (request: AgentInputItem[]) => AgentInputItem[];
} {
  const items = copies.map((copy) => ({ ...copy }));
  const copyOf = new Map(items.map((item, index) => [item, copies[index]]));
  const back = (item: AgentInputItem): AgentInputItem => copyOf.get(item) ?? item;
  return { items, restore: (request) => inCopies(request.map(back), copies) };
}
