import { MESSAGE_LISTS } from "./api.js";
import { fieldsOf, isFields, type Entry, type Fields, type LogReader } from "./reading.js";
import { READERS } from "./registry.js";

const readers: LogReader[] = Object.values(READERS);
const LISTS = [...MESSAGE_LISTS, ...readers.flatMap(({ lists }) => lists ?? [])];

/** The records of one conversation. */
export interface Records {
  entries: Entry[];
  list: unknown[];
  /** The object that holds the list, if one does. */
  document?: Fields;
}

/**
 * The conversations in a file's values. Most files hold one, whose records are the file's lines,
 * its one array, or an array in its one object. An export or a data set holds many.
 */
export function findConversations(values: Entry[]): Records[] {
  const lines = values.map(({ value }) => value);
  const list = lines.length === 1 ? findList(lines[0]) : undefined;
  if (!list) return splitHolders(lines) ?? [{ entries: values, list: lines }];
  // The oldest OpenHands runs are a list of pairs, so only objects count as conversations here.
  return (list.every(isFields) && splitHolders(list)) || [toRecords(list, lines[0])];
}

/** The conversations in `values`, if each of those holds its own. */
function splitHolders(values: unknown[]): Records[] | undefined {
  const found: Records[] = [];
  for (const value of values) {
    for (const document of (!findList(value) && unpack(fieldsOf(value))) || [value]) {
      const list = findList(document);
      if (!list || (list.length > 0 && !list.flat().some(isFields))) return undefined;
      found.push(toRecords(list, document));
    }
  }
  return found.length > 0 ? found : undefined;
}

function unpack(value: Fields): Fields[] | undefined {
  for (const reader of readers) {
    const documents = reader.unpack?.(value);
    if (documents) return documents;
  }
  return undefined;
}

function findList(value: unknown): unknown[] | undefined {
  if (Array.isArray(value)) return value as unknown[];
  const fields = fieldsOf(value);
  return LISTS.map((key) => fields[key]).find((list) => Array.isArray(list));
}

function toRecords(list: unknown[], holder?: unknown): Records {
  const entries = list.map((value, index) => ({ value, index }));
  return { entries, list, ...(isFields(holder) && { document: holder }) };
}
