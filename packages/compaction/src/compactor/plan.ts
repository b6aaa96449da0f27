import type { Settings } from "../options.js";
import { readRecap } from "../recap/read.js";
import { withBridges, withoutBridges } from "../view/bridges.js";
import { madeEntry, withChanges } from "../view/entry.js";
import type { History } from "../view/history.js";
import { viewOf, type View } from "../view/view.js";
import { fingerprintOf } from "./fingerprint.js";
import type { Plan } from "./state.js";

/** The view that `plan` makes of `history`, or `undefined` if it was made for another history. */
export function applyPlan(plan: Plan, history: History, settings: Settings): View | undefined {
  const { length } = history.turns;
  if (length < plan.covers || fingerprintOf(history, plan.covers) !== plan.fingerprint)
    return undefined;
  const content = plan.recap === undefined ? undefined : readRecap(plan.recap);
  if (plan.recap !== undefined && !content) return undefined;

  const tail = Array.from({ length: length - plan.cut }, (_, index) => plan.cut + index);
  const view = viewOf(history, [...plan.held, ...tail], settings);
  const groups = view.groups.map((group) =>
    group.map((entry) => withChanges(entry, plan.changes[entry.source] ?? {}, settings)),
  );
  const text = plan.recap ?? "";
  return {
    ...view,
    groups: withBridges(groups, settings),
    recap: content && { entry: madeEntry("user", text, settings), content, text },
  };
}

/** What `applyPlan` needs to make `view` again. It holds none of the caller's own messages. */
export function planOf(view: View, history: History, staleReasoning: boolean): Plan {
  const entries = withoutBridges(view.groups).flat();
  const sources = new Set(entries.map(({ source }) => source));
  const cut = history.turns.findLastIndex((_, index) => !sources.has(index)) + 1;
  const changed = entries.filter(({ changes }) => Object.keys(changes).length > 0);
  const covers = Math.max(cut, (changed.at(-1)?.source ?? -1) + 1);
  return {
    covers,
    fingerprint: fingerprintOf(history, covers),
    ...(view.recap && { recap: view.recap.text }),
    cut,
    held: [...sources].filter((source) => source < cut),
    changes: Object.fromEntries(changed.map(({ source, changes }) => [source, changes])),
    repairs: history.repairs.length,
    staleReasoning,
  };
}
