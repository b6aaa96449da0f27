import { STATES, type Phase } from "../history.js";
import type { Inspection } from "../inspection.js";
import { nameItem, type Item } from "../items.js";
import type { Point } from "../timeline.js";

export interface NamedItem extends Item {
  name: string;
}

export interface RowPhase extends Omit<Phase, "sent"> {
  sent?: NamedItem[] | undefined;
}

/** One line of the list: a message, the system prompt, the tools, or something that Windrow added. */
export interface Row {
  /** What a link calls it. */
  id: string;
  /** Its place in the transcript, where it is one of the transcript's messages. */
  index?: number;
  isAdded?: boolean;
  items: NamedItem[];
  history: RowPhase[];
}

/** All that the page's script knows. */
export interface PageData {
  rows: Row[];
  /** Each request, as it was sent. */
  requests: Point[];
  /** The size of each with no compaction, where there was a replay. */
  uncompacted: number[] | undefined;
  states: typeof STATES;
}

const named = (items: Item[]): NamedItem[] =>
  items.map((item) => ({ ...item, name: nameItem(item) }));

export function gatherData({ apart, messages, points, replay }: Inspection): PageData {
  let from = 1;
  const placed = messages.map(({ items }, index) => {
    while ((points[from - 1]?.after ?? Infinity) <= index) from++;
    const phases: Phase[] = replay?.histories[index] ?? [{ from, state: "kept" }];
    const history = phases.map((phase) => ({ ...phase, sent: phase.sent && named(phase.sent) }));
    return { place: index, row: { id: `m${index}`, index, items: named(items), history } };
  });
  const added = (replay?.additions ?? []).map(({ place, items, history }, at) => ({
    place,
    row: { id: `added${at}`, isAdded: true, items: named(items), history: history as RowPhase[] },
  }));
  const beside = apart.map((item): Row => ({
    id: item.kind,
    items: named([item]),
    history: [{ from: 1, state: "kept" }],
  }));
  return {
    rows: [
      ...beside,
      ...[...added, ...placed].sort((a, b) => a.place - b.place).map(({ row }) => row),
    ],
    requests: replay?.points ?? points,
    uncompacted: replay && points.map(({ tokens }) => tokens),
    states: STATES,
  };
}
