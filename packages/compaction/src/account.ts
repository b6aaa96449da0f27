import { LISTS, type Ledger } from "./read/ledger.js";
import { noteInMask } from "./markers.js";
import { sum } from "./numbers.js";
import type { Settings } from "./options.js";
import type { Receipt } from "./receipt.js";
import type { Shrunk } from "./shrink.js";
import { partTokens } from "./size/request.js";
import type { Change, Entry } from "./view/entry.js";
import { messagesOf, tokensOf, type View } from "./view/view.js";

function stageOf(change: Change): keyof Receipt["stages"] {
  if (change === null) return "staleReasoning";
  return noteInMask(change.output ?? change.text ?? "") === undefined ? "clip" : "mask";
}

function stagesOf(before: View, { view, folded }: Shrunk, settings: Settings): Receipt["stages"] {
  const none = (): Receipt["stages"]["clip"] => ({ items: 0, tokens: 0 });
  const stages = { clip: none(), mask: none(), fold: none(), staleReasoning: none() };
  const kept = view.groups.flat();
  const sources = new Set(kept.map(({ source }) => source));
  const earlier = new Map<number, Entry>();
  for (const group of before.groups) {
    for (const entry of group) if (sources.has(entry.source)) earlier.set(entry.source, entry);
  }
  for (const { source, parts, changes } of kept) {
    for (const [key, change] of Object.entries(changes)) {
      const index = Number(key);
      const was = earlier.get(source);
      if (was?.changes[index] === change) continue;
      const [old = 0, now = 0] = [was?.parts[index], parts[index]].map((part) =>
        part ? partTokens(part, settings) : 0,
      );
      stages[stageOf(change)].items++;
      stages[stageOf(change)].tokens += old - now;
    }
  }
  if (view.recap !== before.recap) {
    const credited = sum(Object.values(stages), ({ tokens }) => tokens);
    stages.fold = { items: folded, tokens: tokensOf(before) - tokensOf(view) - credited };
  }
  return stages;
}

function ledgerOf({ requests, lists, omitted }: Ledger): Receipt["ledger"] {
  const kinds = (["requests", ...LISTS] as const).map((kind) => {
    const kept = kind === "requests" ? requests.length : lists[kind].length;
    return [kind, { kept, omitted: omitted[kind] ?? 0 }] as const;
  });
  return Object.fromEntries(kinds.filter(([, { kept, omitted }]) => kept + omitted > 0));
}

/** The receipt for going from `before` to `after`. `sent` is what the result is compared with. */
export function account(
  sent: readonly unknown[],
  before: View,
  after: Shrunk,
  settings: Settings,
): Omit<Receipt, "repairs"> {
  const { view } = after;
  const messages = messagesOf(view);
  const stages = stagesOf(before, after, settings);
  const newRecap = view.recap === before.recap ? undefined : view.recap;
  const differs = messages.findIndex((message, index) => message !== sent[index]);
  const shorter = messages.length < sent.length ? messages.length : null;
  return {
    compacted: newRecap !== undefined || stages.clip.items + stages.mask.items > 0,
    maxTokens: settings.maxTokens,
    tokensBefore: tokensOf(before),
    tokensAfter: tokensOf(view),
    messagesBefore: sent.length,
    messagesAfter: messages.length,
    firstChangedIndex: differs === -1 ? shorter : differs,
    stages,
    ledger: newRecap ? ledgerOf(newRecap.content.ledger) : {},
    summary: after.summary ?? { status: "none", calls: 0 },
    warnings: view.warnings,
  };
}
