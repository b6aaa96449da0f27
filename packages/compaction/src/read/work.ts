import { LISTS, mapLists, type Ledger, type List } from "./ledger.js";
import { isFailure } from "./outcome.js";
import type { Reading } from "./reading.js";
import { filesIn } from "./shell.js";
import { todoKey, updateTodos } from "./todos.js";

const ARROW = " → ";
const PASSED_LATER = " [worked later]";
const TIMES = / \[(\d+) times\]$/;

/** The ledger's lists while they are added to. A repeat moves to the end, as the newest. */
export interface Work {
  lists: Record<List, Map<string, string>>;
  /** For each call or command, its entries in `errors` that no success has followed yet. */
  failing: Map<string, string[]>;
}

export function workFrom(ledger: Ledger): Work {
  const work: Work = { lists: mapLists(() => new Map<string, string>()), failing: new Map() };
  for (const list of LISTS) {
    for (const entry of ledger.lists[list]) {
      const bare = entry.replace(PASSED_LATER, "").replace(TIMES, "");
      const key = list === "todos" && !work.lists.todos.has(todoKey(entry)) ? todoKey(entry) : bare;
      work.lists[list].set(key, entry);
      if (list === "errors" && key === entry) {
        markFailing(work, entry.split(`${ARROW}failed`)[0] ?? "", key);
      }
    }
  }
  return work;
}

export function add(work: Work, list: List, key: string, entry = key): void {
  work.lists[list].delete(key);
  if (entry) work.lists[list].set(key, entry);
}

function markFailing(work: Work, source: string, key: string): void {
  if (!work.failing.get(source)?.push(key)) work.failing.set(source, [key]);
}

/** An old error that reads as current would send the agent after a fault that it has mended. */
function markPassed(work: Work, source: string): void {
  // Two scripts may share the first line that is shown of them.
  if (source.endsWith("…")) return;
  for (const key of work.failing.get(source) ?? []) work.lists.errors.set(key, key + PASSED_LATER);
  work.failing.delete(source);
}

function addFiles(work: Work, list: "changed" | "read", paths: string[]): void {
  for (const path of paths) {
    if (list === "changed") work.lists.read.delete(path);
    if (list === "changed" || !work.lists.changed.has(path)) add(work, list, path);
    const skill = list === "read" && path.endsWith("SKILL.md") && path.split(/[/\\]/).at(-2);
    if (skill) add(work, "skills", skill);
  }
}

/** Doing a thing twice is not the same as doing it once, so a merged action keeps its count. */
function addAction(work: Work, entry: string): void {
  const earlier = work.lists.actions.get(entry);
  const times = earlier ? Number(TIMES.exec(earlier)?.[1] ?? 1) + 1 : 1;
  add(work, "actions", entry, times > 1 ? `${entry} [${times} times]` : entry);
}

/** Enters one finished call in the list that its shape and outcome belong to. */
export function recordCall(work: Work, { shape, source, outcome, isPrinted }: Reading): void {
  const entry = source + ARROW + outcome;

  // That is how a search says that it found nothing.
  const foundNothing = outcome === "failed, exit 1" && /\b(?:grep|rg)\b/.test(source);
  if (isFailure(outcome) && !foundNothing) {
    add(work, "errors", entry);
    markFailing(work, source, entry);
    work.lists.commands.delete(source);
    return;
  }
  markPassed(work, source);
  switch (shape.kind) {
    case "todos":
    case "new-todo":
    case "todo-status":
      return updateTodos(work.lists.todos, shape, outcome);
    case "skill":
      return add(work, "skills", shape.name);
    case "changed":
    case "read":
      return addFiles(work, shape.kind, shape.paths);
    case "commands":
      for (const line of shape.lines) {
        const { named, written } = filesIn(line);
        addFiles(work, "changed", written);
        addFiles(work, "read", named);
        add(work, "commands", line);
      }
      return;
    case "search":
      addFiles(work, "read", shape.paths);
      return add(work, "commands", source);
    case "lookup":
    case "action":
      if (isPrinted) return add(work, "commands", source);
      return shape.kind === "action" ? addAction(work, entry) : add(work, "lookups", entry);
  }
}
