// An item of a to-do list is a line, `[pending] #3 Add tests`, known by its id if it has one.
import { isRecord } from "../json.js";
import { oneLine, wordsOf } from "../text.js";

interface Item {
  id?: string | undefined;
  status?: string | undefined;
  text?: string | undefined;
}

export interface TodoUpdate {
  items: Item[];
  /** Whether these are the whole list, and not only the items that changed. */
  isWhole: boolean;
}

const STATUS =
  /^(?:pending|todo|not.?started|in.?progress|doing|completed?|done|cancell?ed|blocked|deleted)$/i;
const LIST_WORD = /^(?:todos?|plan|tasks?|checklist)$/;
const BOXES: Record<string, string> = { " ": "pending", "-": "in_progress", x: "completed" };
const TEXT_KEYS = ["content", "step", "subject", "title", "text", "task", "description"];
/** A task with more fields than this is a record in some other system, and making it is an action. */
const MOST_FIELDS = 3;

function textIn(fields: Record<string, unknown>): string | undefined {
  const text = TEXT_KEYS.map((key) => fields[key]).find((value) => typeof value === "string");
  return text && oneLine(text, 240);
}

function statusIn({ status }: Record<string, unknown>): string | undefined {
  return typeof status === "string" && STATUS.test(status) ? status : undefined;
}

function itemIn(fields: Record<string, unknown>): Item {
  const id = Object.entries(fields).find(([key]) => wordsOf(key).at(-1) === "id")?.[1];
  const hasId = typeof id === "string" || typeof id === "number";
  return {
    id: hasId ? oneLine(String(id), 64).replaceAll(" ", "_") : undefined,
    status: statusIn(fields),
    text: textIn(fields),
  };
}

/** The items of a text that is a Markdown checklist and nothing else. */
function checklistIn(text: string): { text: string; status: string }[] | undefined {
  const lines = text.trim().split(/\s{0,4}\n\s{0,40}/);
  const items = lines.flatMap((line) => {
    const [, box = "", item] = /^(?:[-*] )?\[(.)\] (.+)/.exec(line) ?? [];
    const status = BOXES[box.toLowerCase()];
    return item && status ? { text: item, status } : [];
  });
  return items.length === lines.length ? items : undefined;
}

export function todoUpdateIn(
  fields: Record<string, unknown>,
  words: readonly string[],
): TodoUpdate | undefined {
  const isAboutList = words.some((word) => LIST_WORD.test(word));
  for (const [key, value] of Object.entries(fields)) {
    const list = typeof value === "string" && LIST_WORD.test(key) ? checklistIn(value) : value;
    if (!Array.isArray(list)) continue;
    const isTheList = wordsOf(key).some((word) => LIST_WORD.test(word));
    const items = list
      .filter(isRecord)
      .map(itemIn)
      .filter(({ id, status, text }) => (text ? (status ?? (id && fields.merge)) : id && status));
    if (items.length < list.length || !(isTheList || (isAboutList && list.length > 0))) continue;
    return { items, isWhole: fields.merge !== true && items.every(({ text }) => text) };
  }
  if (!isAboutList || Object.keys(fields).length > MOST_FIELDS || "prompt" in fields)
    return undefined;
  const item = itemIn(fields);
  const isNew = item.text && words.some((word) => word === "create" || word === "add");
  return isNew || (item.id && item.status) ? { items: [item], isWhole: false } : undefined;
}

const LINE = /^\[([^\]]*)\] (?:#(\S+)(?: |$))?(.*)$/s;

/** `todos` after `update`. The call's `result` names the id of an item that it made. */
export function updateTodos(
  todos: readonly string[],
  update: TodoUpdate,
  result: string,
): string[] {
  const byKey = new Map<string, Item>();
  for (const line of update.isWhole ? [] : todos) {
    const [, status, id, text] = LINE.exec(line) ?? [];
    byKey.set(id ?? text ?? line, { id, status, text: text ?? line });
  }
  const madeId =
    update.items.length === 1 && !update.isWhole
      ? /(?:#|id=)([\w-]+)/i.exec(result)?.[1]
      : undefined;
  for (const { id = madeId, status, text } of update.items) {
    const key = id ?? text ?? "";
    const old = byKey.get(key);
    byKey.set(key, { id, status: status ?? old?.status, text: text ?? old?.text });
  }
  return [...byKey.values()].map(({ id, status = "pending", text }) =>
    [`[${status}]`, id && `#${id}`, text].filter(Boolean).join(" "),
  );
}

export function isFinished(todo: string): boolean {
  return /^\[(?:complete|done|cancel|deleted)/i.test(todo);
}
