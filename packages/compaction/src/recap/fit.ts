import { OUTPUT_TOKEN_CAP } from "../constants.js";
import { emptyLedger, LISTS, mapLists, type Ledger, type List } from "../ledger/ledger.js";
import { shrinkToFit, sum } from "../numbers.js";
import type { Settings } from "../options.js";
import { cutTo } from "../summary/share-cap.js";
import { fitRequests, sizeRequest } from "./fit-requests.js";
import { escape, type Recap } from "./layout.js";
import { preambleFor, writeList, writeRecap } from "./write.js";

/** Where the ledger overflows, long requests are clipped to this share of it before entries go. */
const REQUEST_SHARE = 0.4;
/** In less room than this, the lines that explain the recap cost more than they are worth. */
const ROOM_FOR_PREAMBLE = 300;
/** A summary may take this share from a ledger that overflows. */
const SUMMARY_SHARE = 0.3;
const SUMMARY_FRAMING = 24;

export interface FittedRecap {
  recap: Recap;
  text: string;
  tokens: number;
}

/** Keeps the newest entries of each list, most important list first, until `room` is used up. */
function fitLists(
  ledger: Ledger,
  room: number,
  { count }: Settings,
): { lists: Ledger["lists"]; tokens: number } {
  const lists = mapLists((): string[] => []);
  let tokens = 0;
  function fill(list: List): boolean {
    const all = ledger.lists[list];
    let framing = all.length > 0 ? count(writeList(list, [""])) + 1 : 0;
    // A to-do list is read from its top, and its finished items matter least.
    const finishedFirst = all.toSorted((a, b) => Number(isFinished(b)) - Number(isFinished(a)));
    const kept = new Set<string>();
    for (const entry of (list === "todos" ? finishedFirst : all).toReversed()) {
      const size = framing + count(`${escape(entry)}\n`);
      if (tokens + size > room) break;
      kept.add(entry);
      tokens += size;
      framing = 0;
    }
    lists[list] = all.filter((entry) => kept.has(entry));
    return lists[list].length === all.length;
  }
  LISTS.every(fill);
  return { lists, tokens };
}

function isFinished(todo: string): boolean {
  return /^\[(?:complete|done|cancel)/i.test(todo);
}

/** The tokens that a recap with all of `ledger` but its remarks would take, counted up to `room`. */
export function ledgerTokens(ledger: Ledger, room: number, settings: Settings): number {
  const { requests, question } = ledger;
  const bare = { folded: 0, ledger: { ...emptyLedger(), requests, question } };
  const quoted = settings.count(writeRecap(bare, preambleFor(settings.recallTool)));
  return Math.min(room, quoted + fitLists(withoutRemarks(ledger), room, settings).tokens);
}

export function withoutRemarks(ledger: Ledger): Ledger {
  return { ...ledger, lists: { ...ledger.lists, remarks: [] } };
}

/** The longest summary that a recap of `room` tokens has room for, beside `ledger`. */
export function summaryRoom(ledger: Ledger, room: number, settings: Settings): number {
  const spare = room - ledgerTokens(ledger, room, settings) - SUMMARY_FRAMING;
  return Math.floor(Math.min(OUTPUT_TOKEN_CAP, Math.max(spare, room * SUMMARY_SHARE)));
}

/** The recap with as much of its ledger as `room` tokens hold. Its summary has first call on them. */
export function fitRecap(whole: Recap, room: number, settings: Settings): FittedRecap {
  const { count } = settings;
  const { ledger } = whole;
  const preamble = room >= ROOM_FOR_PREAMBLE ? preambleFor(settings.recallTool) : "";
  const requests = ledger.requests.map((request) => sizeRequest(request, settings));
  const requestTokens = sum(requests, ({ tokens }) => tokens);
  const listTokens = fitLists(withoutRemarks(ledger), room, settings).tokens;
  const summaryCap = whole.summary ? summaryRoom(ledger, room, settings) : 0;

  function fit(allowance: number): FittedRecap {
    const summary = whole.summary && cutTo(whole.summary, Math.min(summaryCap, allowance), count);
    const question = allowance >= ROOM_FOR_PREAMBLE ? ledger.question : undefined;
    const bare = { ...emptyLedger(), question };
    const lastRemark = whole.standsAlone ? ledger.lists.remarks.slice(-1) : [];
    if (count(lastRemark.join()) < allowance * SUMMARY_SHARE) bare.lists.remarks = lastRemark;
    const free = allowance - count(writeRecap({ ...whole, ledger: bare, summary }, preamble));
    const share = Math.max(free * REQUEST_SHARE, free - listTokens);
    const kept =
      requestTokens <= share ? requests : fitRequests(requests, { share, room: free }, settings);
    const left = kept.length < requests.length ? 0 : free - sum(kept, ({ tokens }) => tokens);
    const remarks = ledger.lists.remarks.filter((remark) => !bare.lists.remarks.includes(remark));
    const { lists } = fitLists({ ...ledger, lists: { ...ledger.lists, remarks } }, left, settings);
    lists.remarks.push(...bare.lists.remarks);

    const omitted = { ...ledger.omitted };
    if (kept.length < requests.length)
      omitted.requests = (omitted.requests ?? 0) + requests.length - kept.length;
    for (const list of LISTS) {
      // Remarks only ever fill spare room, so their loss is not worth a line.
      const lost = list === "remarks" ? 0 : ledger.lists[list].length - lists[list].length;
      if (lost > 0) omitted[list] = (omitted[list] ?? 0) + lost;
    }
    const fitted = { requests: kept.map(({ request }) => request), lists, omitted, question };
    const recap = { ...whole, ledger: fitted, summary };
    const text = writeRecap(
      preamble ? recap : { ...recap, ledger: { ...fitted, omitted: {} } },
      preamble,
    );
    return { recap, text, tokens: count(text) };
  }
  return shrinkToFit(fit, ({ tokens }) => tokens, { allowance: room, budget: room });
}
