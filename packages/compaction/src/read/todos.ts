import { isRecord } from "../json.js";
import { oneLine, wordsOf } from "../text.js";

/** A call that writes the whole to-do list, adds one item, or sets one item's status. */
export type TodoShape =
  | { kind: "todos"; items: string[] }
  | { kind: "new-todo"; text: string }
  | { kind: "todo-status"; id: string; status: string };

const STATUS =
  /^(?:pending|todo|not.?started|in.?progress|doing|completed?|done|cancell?ed|blocked)$/i;
const LIST_WORD = /^(?:todos?|plan|tasks?|checklist)$/;
const TEXT_KEYS = ["content", "step", "subject", "title", "text", "task", "description"];
/** A task with more fields than this is a record in some other system, and making it is an action. */
const MOST_FIELDS = 3;

function textOf(fields: Record<string, unknown>): string | undefined {
  const text = TEXT_KEYS.map((key) => fields[key]).find((value) => typeof value === "string");
  return text && oneLine(text, 240);
}

function statusOf({ status }: Record<string, unknown>): string | undefined {
  return typeof status === "string" && STATUS.test(status) ? status : undefined;
}

function itemsOf(list: unknown[]): string[] | undefined {
  const items = list.filter(isRecord).filter((item) => statusOf(item) && textOf(item));
  return items.length === list.length
    ? items.map((item) => `[${statusOf(item)}] ${textOf(item)}`)
    : undefined;
}

export function todoShapeOf(
  fields: Record<string, unknown>,
  verbs: readonly string[],
): TodoShape | undefined {
  const isAboutList = verbs.some((word) => LIST_WORD.test(word));
  for (const [key, list] of Object.entries(fields)) {
    if (!Array.isArray(list)) continue;
    const isTheList = wordsOf(key).some((word) => LIST_WORD.test(word));
    const items = (isTheList || (isAboutList && list.length > 0)) && itemsOf(list);
    if (items) return { kind: "todos", items };
  }
  if (!isAboutList || Object.keys(fields).length > MOST_FIELDS) return undefined;
  const [text, status] = [textOf(fields), statusOf(fields)];
  const id = Object.entries(fields).find(([key]) => wordsOf(key).at(-1) === "id")?.[1];
  if (status && (typeof id === "string" || typeof id === "number")) {
    return { kind: "todo-status", id: oneLine(String(id), 64), status };
  }
  return text && verbs.some((word) => word === "create" || word === "add")
    ? { kind: "new-todo", text }
    : undefined;
}

const textOfItem = (item: string): string => item.slice(item.indexOf("] ") + 2);

/** An item is known by its id where it has one, so that a later call can set its status. */
export function todoKey(item: string): string {
  return /^#\S+/.exec(textOfItem(item))?.[0] ?? item;
}

/** Applies a call of this `shape` to `todos`. Its `outcome` holds the id of a new item. */
export function updateTodos(todos: Map<string, string>, shape: TodoShape, outcome: string): void {
  if (shape.kind === "todos") {
    todos.clear();
    for (const item of shape.items) todos.set(item, item);
  } else if (shape.kind === "new-todo") {
    const id = /(?:#|id=)([\w-]+)/i.exec(outcome)?.[1];
    const item = `[pending] ${id ? `#${id} ` : ""}${shape.text}`;
    todos.set(todoKey(item), item);
  } else {
    const key = `#${shape.id}`;
    const item = todos.get(key);
    todos.set(key, `[${shape.status}] ${item ? textOfItem(item) : key}`);
  }
}

export function isFinished(todo: string): boolean {
  return /^\[(?:complete|done|cancel)/i.test(todo);
}
