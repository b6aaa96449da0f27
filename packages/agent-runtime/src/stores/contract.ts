import type { LogEvent } from "../log/events.js";
import { EMPTY } from "../log/state.js";
import type { ConversationRef, Store } from "./store.js";

export interface StoreTest {
  name: string;
  /** Rejects where `store` breaks the contract. It uses tenants of its own, so a store can be shared. */
  run: (store: Store) => Promise<void>;
}

const said = (text: string): LogEvent => ({
  v: 1,
  at: 1,
  type: "user",
  id: "id",
  message: { role: "user", parts: [{ type: "text", text }] },
});

const checkpoint = (epoch: number): LogEvent =>
  ({ v: 1, at: 1, type: "checkpoint", step: "compact:0", state: { ...EMPTY, epoch } }) as LogEvent;

function same(actual: unknown, expected: unknown, what: string): void {
  const [got, wanted] = [actual, expected].map((value) => String(JSON.stringify(value)));
  if (got === wanted) return;
  throw new Error(`${what}: expected ${wanted?.slice(0, 300)}, but got ${got?.slice(0, 300)}`);
}

async function fill(store: Store, ref: ConversationRef, events: LogEvent[]): Promise<void> {
  for (const [position, event] of events.entries()) {
    same(await store.append(ref, position, event), true, `append at ${position}`);
  }
}

async function latest(store: Store, ref: ConversationRef): Promise<[number, LogEvent[]]> {
  const { from, events } = await store.readLatest(ref);
  return [from, events];
}

const CASES: Record<string, (store: Store, ref: ConversationRef) => Promise<void>> = {
  async "a conversation that does not exist is empty"(store, ref) {
    same(await store.read(ref), [], "read");
    same(await latest(store, ref), [0, []], "readLatest");
    await store.delete(ref);
    same(await store.list(ref.tenantId), [], "list");
  },

  async "any range is read in order"(store, ref) {
    const events = Array.from({ length: 12 }, (_, index) => said(`${index}`));
    await fill(store, ref, events);
    same(await store.read(ref), events, "all");
    for (const [from, to] of [
      [3],
      [undefined, 2],
      [9, 11],
      [4, 4],
      [5, 2],
      [12],
      [10, 99],
      [0, 0],
    ]) {
      same(await store.read(ref, { from, to }), events.slice(from, to), `from ${from} to ${to}`);
    }
  },

  async "an append anywhere but at the end changes nothing"(store, ref) {
    same(await store.append(ref, 1, said("gap")), false, "append at 1 of an empty log");
    same(await store.list(ref.tenantId), [], "list");
    await fill(store, ref, [said("a"), said("b")]);
    for (const position of [0, 1, 3]) {
      same(await store.append(ref, position, checkpoint(1)), false, `append at ${position} of 2`);
    }
    same(await latest(store, ref), [0, [said("a"), said("b")]], "readLatest");
  },

  async "one of several writers wins, even where their events are equal"(store, ref) {
    for (let position = 0; position < 6; position++) {
      const rivals = Array.from({ length: 8 }, (_, index) => said(`${position % 2 && index}`));
      const won = await Promise.all(rivals.map((event) => store.append(ref, position, event)));
      same(won.filter(Boolean).length, 1, `winners at ${position}`);
      same(await store.read(ref, { from: position }), [rivals[won.indexOf(true)]], "stored");
    }
  },

  async "readLatest starts at the last checkpoint, and what came before stays"(store, ref) {
    const events = [
      said("a"),
      checkpoint(1),
      said("b"),
      checkpoint(2),
      said('"type":"checkpoint"'),
    ];
    for (const [position, from] of [0, 1, 1, 3, 3].entries()) {
      await store.append(ref, position, events[position]!);
      same(await latest(store, ref), [from, events.slice(from, position + 1)], "readLatest");
    }
    same(await store.read(ref), events, "read");
  },

  async "events come back byte for byte"(store, ref) {
    const texts = [`'"\\; --`, "a\0b", "\\u0000", "\r\n\u2028\ufeff", "😀 汉字", "\ud83d", ""];
    const unsorted = { zebra: 1e21, b: 0.1, aa: null, ...said("keys") };
    const events = [...texts.map(said), unsorted, said("é\n".repeat(3_500_000))];
    await fill(store, ref, events);
    same(await store.read(ref), events, "read");
    same(await latest(store, ref), [0, events], "readLatest");
  },

  async "what is stored cannot be altered from outside"(store, ref) {
    const event = said("a");
    await store.append(ref, 0, event);
    event.at = 2;
    for (const read of await store.read(ref)) read.at = 3;
    same(await store.read(ref), [said("a")], "read");
  },

  async "no two tenants or ids share a log"(store, { tenantId }) {
    const ids = [
      "a",
      "A",
      "a ",
      "a/b",
      "b",
      "../a",
      "..",
      "%",
      "_",
      "'",
      "é",
      "e\u0301",
      "__proto__",
    ];
    ids.push("汉".repeat(511) + "a", "汉".repeat(511) + "b");
    const tenants = ["", "/a", "/..", "A", "a"].map((ending) => tenantId + ending);
    const refs = tenants.flatMap((tenantId) =>
      ids.map((conversationId) => ({ tenantId, conversationId })),
    );
    for (const ref of refs) await fill(store, ref, [said(JSON.stringify(ref))]);
    for (const ref of refs) same(await store.read(ref), [said(JSON.stringify(ref))], "read");
    for (const tenant of tenants) same((await store.list(tenant)).sort(), ids.toSorted(), "list");
  },

  async "delete removes one conversation, whose id can be used again"(store, ref) {
    const others = [
      { ...ref, conversationId: "other" },
      { ...ref, tenantId: `${ref.tenantId}-other` },
    ];
    for (const each of [ref, ...others]) await fill(store, each, [said("a"), checkpoint(1)]);
    await store.delete(ref);
    same(await store.append(ref, 2, said("late")), false, "append after delete");
    same(await store.list(ref.tenantId), ["other"], "list");
    for (const other of others) same((await store.read(other)).length, 2, "events of another");
    await fill(store, ref, [said("anew")]);
    same(await latest(store, ref), [0, [said("anew")]], "readLatest");
  },
};

/** What the runtime needs of a `Store`, for any test framework. */
export const storeContract: readonly StoreTest[] = Object.entries(CASES).map(([name, run]) => ({
  name,
  run: (store) => run(store, { tenantId: crypto.randomUUID(), conversationId: "conversation" }),
}));
