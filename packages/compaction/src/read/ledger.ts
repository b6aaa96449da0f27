/** The ledger's lists of one-line entries, most important first. */
export const LISTS = [
  "todos",
  "skills",
  "changed",
  "actions",
  "errors",
  "read",
  "lookups",
  "commands",
  "notices",
  "remarks",
] as const;

export type List = (typeof LISTS)[number];
export type LedgerKind = "requests" | List;

export interface Request {
  text: string;
  /** `carried` is not a request but the text of a recap that could not be read. */
  status: "answered" | "open" | "carried";
  /** What the assistant had asked, where `text` is too short to stand alone. */
  question?: string | undefined;
}

/** What extraction knows of the folded turns. Everything in it runs from oldest to newest. */
export interface Ledger {
  requests: Request[];
  lists: Record<List, string[]>;
  /** How many entries have had no room, over all rounds. */
  omitted: Partial<Record<LedgerKind, number>>;
  /** The assistant's last folded words, where the first message after the fold answers them. */
  question?: string | undefined;
}

export function mapLists<T>(make: (list: List) => T): Record<List, T> {
  return Object.fromEntries(LISTS.map((list) => [list, make(list)])) as Record<List, T>;
}

export function emptyLedger(): Ledger {
  return { requests: [], lists: mapLists(() => []), omitted: {} };
}
