// `autoRecall`. What it adds is laid over the view last, so a compaction never sees it.
import type { Message } from "@windrow/messages";
import type { Settings } from "../options.js";
import { recallUnasked } from "../recall/auto-recall.js";
import type { RecallIndex } from "../recall/recall-index.js";
import { withChanges, type Entry } from "../view/entry.js";
import { tokensOf, type View } from "../view/view.js";
import { basisAt, type Occasion } from "./plan.js";
import type { Recalled } from "./state.js";

const SHARE_OF_LIMIT = 1 / 8;

function withAddition(entry: Entry, addition: string, settings: Settings): Entry {
  const index = entry.parts.findLastIndex((part) => part?.type === "text");
  const part = entry.parts[index];
  if (part?.type !== "text") return entry;
  return withChanges(entry, { [index]: { text: `${part.text}\n\n${addition}` } }, settings);
}

/** Each addition joins its user message, since some models refuse two of those in a row. */
export function withRecalled(view: View, recalled: readonly Recalled[], settings: Settings): View {
  if (recalled.length === 0) return view;
  const bySource = new Map(recalled.map(({ covers, text }) => [covers - 1, text]));
  const add = (entry: Entry): Entry => {
    const addition = bySource.get(entry.source);
    return addition ? withAddition(entry, addition, settings) : entry;
  };
  return { ...view, groups: view.groups.map((group) => group.map(add)) };
}

/**
 * What to add to the user's newest message, if no reply follows it yet and it has no addition.
 * `room` is the most that it may take, beside its share of the limit.
 */
export function lookUp(
  view: View,
  recalled: readonly Recalled[],
  { index, room }: { index: RecallIndex; room: number },
  occasion: Occasion,
): Recalled | undefined {
  const { history, settings } = occasion;
  const { turns } = history;
  const start = turns.findLastIndex(({ message }) => message.role === "assistant") + 1;
  const asked = turns.slice(start).map(({ message }) => message);
  const textsIn = ({ role, parts }: Message): string[] =>
    role === "user" ? parts.flatMap((part) => (part.type === "text" ? part.text : [])) : [];
  const covers = start + asked.findLastIndex((message) => textsIn(message).length > 0) + 1;
  if (covers === start || recalled.some((added) => added.covers === covers)) return undefined;

  const sent = withRecalled(view, recalled, settings);
  const entries = [...(sent.recap ? [sent.recap.entry] : []), ...sent.groups.flat()];
  if (!sent.recap && entries.every(({ changes }) => Object.keys(changes).length === 0)) {
    return undefined;
  }
  const text = recallUnasked({
    index,
    earlier: turns.slice(0, start).map(({ message }) => message),
    shown: entries.map(({ original, parts }) => ({
      role: original.role,
      parts: parts.filter((part) => part !== null),
    })),
    text: asked.flatMap(textsIn).join("\n"),
    maxTokens: Math.floor(Math.min(settings.maxTokens * SHARE_OF_LIMIT, room)) - 4,
    count: settings.count,
  });
  if (!text) return undefined;
  const found = { ...basisAt(covers, occasion), text };
  return tokensOf(withRecalled(sent, [found], settings)) - tokensOf(sent) <= room
    ? found
    : undefined;
}
