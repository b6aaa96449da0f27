import type { Counter } from "@windrow/tokens";
import { LISTS, mapLists, type Ledger, type List } from "../ledger/ledger.js";
import { isFinished } from "../ledger/todos.js";
import { escape } from "./layout.js";
import { writeList } from "./write.js";

type Lists = Ledger["lists"];

/** Newest first. A to-do list's finished items matter least, wherever they stand. */
function inOrderOfKeeping(list: List, entries: string[]): string[] {
  if (list !== "todos") return entries.toReversed();
  return [...entries.filter((todo) => !isFinished(todo)), ...entries.filter(isFinished).reverse()];
}

/** Keeps entries, from the most important list down, until the next would pass `room` tokens. */
export function fitLists(
  all: Partial<Lists>,
  room: number,
  count: Counter,
): { lists: Lists; tokens: number } {
  const lists = mapLists((): string[] => []);
  let tokens = 0;
  for (const list of LISTS) {
    const entries = all[list] ?? [];
    const kept = new Set<string>();
    for (const entry of inOrderOfKeeping(list, entries)) {
      const tags = kept.size === 0 ? count(writeList(list, [""])) + 1 : 0;
      const size = tags + count(`${escape(entry)}\n`);
      if (tokens + size > room) break;
      kept.add(entry);
      tokens += size;
    }
    lists[list] = entries.filter((entry) => kept.has(entry));
    if (lists[list].length < entries.length) break;
  }
  return { lists, tokens };
}
