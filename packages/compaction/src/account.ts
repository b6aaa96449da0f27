import { noteInMask, withoutClipMarker } from "./markers.js";
import { sum } from "./numbers.js";
import type { Settings } from "./options.js";
import { GAP, ledgerKind, ledgerKindOfFile, type Event, type Facts } from "./read/facts.js";
import { LEDGER_KINDS } from "./read/ledger.js";
import type { Receipt } from "./receipt.js";
import type { Shrunk } from "./shrink.js";
import { partTokens } from "./size/request.js";
import type { Change, Entry } from "./view/entry.js";
import { messagesOf, tokensOf, type View } from "./view/view.js";

function stageOf(change: Change): keyof Receipt["stages"] {
  if (change === null) return "staleReasoning";
  const text = change.output ?? change.text ?? "";
  return noteInMask(text) === undefined || withoutClipMarker(text) !== text ? "clip" : "mask";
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

function isShortened(event: Event): boolean {
  if (event.type === "said") return event.text.includes(GAP);
  const { label, outcome, lines, length = 1 } = event;
  return (
    label.endsWith("…") ||
    !!outcome?.quote.endsWith("…") ||
    length === 0 ||
    lines.length + 1 < length
  );
}

function ledgerOf({ events, files, todos, skills, omitted }: Facts): Receipt["ledger"] {
  const ledger: Receipt["ledger"] = {};
  for (const kind of LEDGER_KINDS) {
    const own = events.filter((event) => ledgerKind(event) === kind);
    const listed =
      kind === "todos"
        ? todos
        : kind === "skills"
          ? skills
          : files.filter((file) => ledgerKindOfFile(file) === kind);
    const shortened = own.filter(isShortened).length;
    const counts = { kept: own.length + listed.length, omitted: omitted[kind] ?? 0 };
    if (counts.kept + counts.omitted > 0)
      ledger[kind] = { ...counts, ...(shortened > 0 && { shortened }) };
  }
  return ledger;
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
    ledger: newRecap ? ledgerOf(newRecap.content.facts) : {},
    summary: after.summary ?? { status: "none", calls: 0 },
    warnings: view.warnings,
  };
}
