import { OUTPUT_TOKEN_CAP } from "../constants.js";
import { emptyLedger, LISTS, type Ledger } from "../read/ledger.js";
import { shrinkToFit, sum } from "../numbers.js";
import type { Settings } from "../options.js";
import { cutTo } from "../summary/share-cap.js";
import { fitLists } from "./fit-lists.js";
import { fitRequests, sizeRequest } from "./fit-requests.js";
import type { Recap } from "./layout.js";
import { preambleFor, writeRecap } from "./write.js";

/** Shares of a recap whose ledger overflows. */
const SHARE = {
  /** Long requests are clipped down to this before any entry goes. */
  requests: 0.4,
  /** Small talk must not push out a refund: changes and actions get this, if they need it. */
  workDone: 0.15,
  summary: 0.3,
  /** Where the assistant left off explains the lists, so it does not wait for spare room. */
  lastRemark: 0.03,
};
/** In less room than this, the lines that explain the recap cost more than they are worth. */
const ROOM_FOR_PREAMBLE = 300;
const SUMMARY_FRAMING = 24;

export function withoutRemarks(ledger: Ledger): Ledger {
  return { ...ledger, lists: { ...ledger.lists, remarks: [] } };
}

/** The tokens that a recap with all of `ledger` but its remarks would take, counted up to `room`. */
export function ledgerTokens(ledger: Ledger, room: number, settings: Settings): number {
  const { count, recallTool } = settings;
  const bare = { ...emptyLedger(), question: ledger.question };
  let tokens = count(writeRecap({ folded: 0, ledger: bare }, preambleFor(recallTool)));
  for (const request of ledger.requests) {
    if (tokens < room) tokens += sizeRequest(request, settings).tokens;
  }
  return Math.min(room, tokens + fitLists(withoutRemarks(ledger).lists, room, settings).tokens);
}

/** The longest summary that a recap of `room` tokens has room for, beside `ledger`. */
export function summaryRoom(ledger: Ledger, room: number, settings: Settings): number {
  const spare = room - ledgerTokens(ledger, room, settings) - SUMMARY_FRAMING;
  return Math.floor(Math.min(OUTPUT_TOKEN_CAP, Math.max(spare, room * SHARE.summary)));
}

/** `kept`, with what it lacks of `whole` added to the count of entries that have had no room. */
function withLosses(kept: Omit<Ledger, "omitted">, whole: Ledger): Ledger {
  const omitted = { ...whole.omitted };
  const lengthIn = (ledger: typeof kept, kind: keyof typeof omitted): number =>
    (kind === "requests" ? ledger.requests : ledger.lists[kind]).length;
  for (const kind of ["requests", ...LISTS] as const) {
    // Remarks only ever fill spare room, so their loss is not worth a line.
    const lost = kind === "remarks" ? 0 : lengthIn(whole, kind) - lengthIn(kept, kind);
    if (lost > 0) omitted[kind] = (omitted[kind] ?? 0) + lost;
  }
  return { ...kept, omitted };
}

/** The recap with as much of its ledger as `room` tokens hold, and its text. */
export function fitRecap(
  whole: Recap,
  room: number,
  settings: Settings,
): { recap: Recap; text: string } {
  const { count } = settings;
  const { ledger } = whole;
  const { changed, actions, remarks } = ledger.lists;
  const isRoomy = room >= ROOM_FOR_PREAMBLE;
  const preamble = isRoomy ? preambleFor(settings.recallTool) : "";
  const question = count(ledger.question ?? "") < room / 2 ? ledger.question : undefined;
  const requests = ledger.requests.map((request) => sizeRequest(request, settings));
  const listTokens = fitLists(withoutRemarks(ledger).lists, room, settings).tokens;
  const workDoneTokens = fitLists({ changed, actions }, room * SHARE.workDone, settings).tokens;
  const summaryCap = whole.summary ? summaryRoom(ledger, room, settings) : 0;
  const remarkRoom = room * (whole.standsAlone ? SHARE.summary : SHARE.lastRemark);
  const lastRemark = remarks.slice(-1).filter((remark) => isRoomy && count(remark) < remarkRoom);
  const otherLists = {
    ...ledger.lists,
    remarks: remarks.slice(0, remarks.length - lastRemark.length),
  };

  function fit(allowance: number): { recap: Recap; text: string } {
    const summary = whole.summary && cutTo(whole.summary, Math.min(summaryCap, allowance), count);
    const bare = { ...emptyLedger(), question };
    bare.lists.remarks = lastRemark;
    const free = allowance - count(writeRecap({ ...whole, ledger: bare, summary }, preamble));

    const share = Math.max(free * SHARE.requests, free - listTokens);
    const kept = fitRequests(requests, { share, room: free - workDoneTokens }, settings);
    const { lists } = fitLists(otherLists, free - sum(kept, ({ tokens }) => tokens), settings);
    lists.remarks.push(...lastRemark);

    const fitted = withLosses(
      { requests: kept.map(({ request }) => request), lists, question },
      ledger,
    );
    const recap = { ...whole, ledger: fitted, summary };
    const shown = isRoomy ? recap : { ...recap, ledger: { ...fitted, omitted: {} } };
    return { recap, text: writeRecap(shown, preamble) };
  }
  return shrinkToFit(fit, ({ text }) => count(text), { allowance: room, budget: room });
}
