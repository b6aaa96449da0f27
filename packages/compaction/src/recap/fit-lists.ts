import { escape } from "./layout.js";
import { LISTS, mapLists, type Ledger, type List } from "../read/ledger.js";
import { isFinished } from "../read/todos.js";
import type { Settings } from "../options.js";
import { writeList } from "./write.js";

type Lists = Ledger["lists"];

/** Newest first. A to-do list's finished items matter least, wherever they stand. */
function inOrderOfKeeping(list: List, entries: string[]): string[] {
  if (list !== "todos") return entries.toReversed();
  return [...entries.filter((todo) => !isFinished(todo)), ...entries.filter(isFinished).reverse()];
}

function isIn(entries: string[]): (entry: string) => boolean {
  const set = new Set(entries);
  return (entry) => set.has(entry);
}

/** Keeps entries, from the most important list down, until the next would pass `room` tokens. */
export function fitLists(
  all: Partial<Lists>,
  room: number,
  { count }: Settings,
): { lists: Lists; tokens: number } {
  const lists = mapLists((): string[] => []);
  let tokens = 0;
  for (const list of LISTS) {
    const entries = all[list] ?? [];
    const kept: string[] = [];
    for (const entry of inOrderOfKeeping(list, entries)) {
      const size =
        count(`${escape(entry)}\n`) + (kept.length === 0 ? count(writeList(list, [""])) + 1 : 0);
      if (tokens + size > room) break;
      kept.push(entry);
      tokens += size;
    }
    lists[list] = list === "todos" ? entries.filter(isIn(kept)) : kept.reverse();
    if (lists[list].length < entries.length) break;
  }
  return { lists, tokens };
}
