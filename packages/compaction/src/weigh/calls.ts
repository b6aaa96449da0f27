// What the agent did, and what came back.
import { briefCall, wentWrong, withoutFolder, type Called, type Event } from "../read/facts.js";
import { isRecordLine } from "../read/records.js";
import { publishingPart } from "../read/shell/publishing.js";
import { findIds } from "./names.js";
import { makePiece, type Piece, type Scales } from "./piece.js";
import { weighInputLines, weighLines } from "./result-lines.js";
import { seen, uttered, type Term } from "./terms.js";
import { faded, WEIGHTS } from "./weights.js";

/** What a call's line takes beside its label and its quote. */
const TOKENS = { call: 5, note: 6, reference: 7 };

/** A call needs the news of at most this many tools on one subject. */
const MOST_NEWS = 4;
const MAY_HAVE_WORKED = /timed?.?out|\b504\b|may have|partial|connection (?:reset|lost|closed)/i;

const mayHaveWorked = ({ outcome }: Called): boolean =>
  outcome?.verdict === "lost" || MAY_HAVE_WORKED.test(outcome?.quote ?? "");
/** The pool for the rest of a long call. That an action was taken outranks the details of another. */
const POOL_OF_DETAIL: Partial<Record<NonNullable<Piece["pool"]>, Piece["pool"]>> = {
  actions: "records",
  records: "records",
  deeds: "deeds",
  errors: "errors",
};

const isRunning = ({ outcome, later }: Called): boolean => outcome?.verdict === "running" && !later;
const actionName = ({ kind, label }: Called): string =>
  (kind === "command" ? publishingPart(label) : label.split("(", 1)[0]) ?? "";
const acts = ({ kind, label }: Called): boolean =>
  kind === "action" ||
  kind === "report" ||
  (kind === "command" && publishingPart(label) !== undefined);

/** `alike` counts the later actions of the same tool: the hundredth click tells less than one refund. */
function worthOfCall(call: Called, age: number, alike: number): number {
  const { action, error, newError, command, lookup } = WEIGHTS;
  const acted = acts(call) ? (action.each * faded(age, action)) / Math.sqrt(1 + alike) : 0;
  if (wentWrong(call)) {
    const worth = Math.max(acted / 2, error.each * faded(age, error));
    if (!call.later) return worth + newError.each * faded(age, newError) ** 2;
    return worth * error.mended;
  }
  const routine = call.kind === "command" ? command : lookup;
  return acted || routine.each * faded(age, routine);
}

function poolFor(call: Called): Piece["pool"] {
  if (wentWrong(call) && !call.later) return "errors";
  if (wentWrong(call)) return call.kind === "command" ? "commands" : "lists";
  if (acts(call)) return call.kind === "action" ? "actions" : "deeds";
  if (call.kind === "command") return "commands";
  return isRecordLine(call.outcome?.quote ?? "") ? "records" : "lists";
}

function piecesOf(call: Called, alike: number, scales: Scales): Piece[] {
  const { now, count, vocabulary } = scales;
  const { mention, voice, action, binding } = WEIGHTS;
  const age = now - call.at;
  const isMasked = call.keptIn !== undefined;
  const pool = poolFor(call);
  const brief = briefCall(call);
  const isLong = brief.label !== call.label || brief.outcome?.quote !== call.outcome?.quote;
  function line(form: "name" | "full", { label, outcome, length }: Called, terms: Term[]): Piece {
    const notes = length === undefined ? 0 : TOKENS.note + (call.reference ? TOKENS.reference : 0);
    const tokens = count(label) + count(outcome?.quote ?? "") + TOKENS.call + notes;
    return makePiece(call, form, {
      tokens,
      terms,
      voice: voice.tool,
      pool: form === "full" && isLong && pool ? POOL_OF_DETAIL[pool] : pool,
    });
  }
  const asked = vocabulary.terms(call.label, uttered(mention.call, age));
  const answered = vocabulary.terms(call.outcome?.quote ?? "", seen(mention.result, age));
  const full = line("full", call, [...new Set([...asked, ...answered])]);
  const name = isLong
    ? line("name", brief, vocabulary.known(`${brief.label} ${brief.outcome?.quote ?? ""}`))
    : full;
  if (isMasked) {
    // The call stays where it is, and its mask has the brief outcome in any case.
    full.tokens = isLong
      ? Math.max(1, count(call.outcome?.quote ?? "") - count(brief.outcome?.quote ?? ""))
      : 0;
    if (isLong) name.tokens = 0;
  }
  name.worth = isRunning(call)
    ? binding.perToken * name.tokens * faded(age, WEIGHTS.job)
    : worthOfCall(call, age, alike);
  if (isRunning(call)) name.pool = "binding";
  if (isLong) {
    name.within = full;
    const detail =
      acts(call) || wentWrong(call) ? action.inFull * worthOfCall(call, age, alike) : 0;
    // With room to spare, every call is shown in full.
    full.worth = name.worth + detail + 2 * WEIGHTS.least * full.tokens;
  }
  const own = isLong ? [name, full] : [full];
  const pieces = own.concat(weighInputLines(call, name, scales), weighLines(call, name, scales));
  for (const piece of pieces) {
    if (piece.worth > 0) piece.worth *= call.worth ?? 1;
    piece.voice *= call.worth ?? 1;
  }
  return pieces;
}

const sameCall = ({ label }: Called): string => `call ${withoutFolder(label)}`;

/**
 * A call misleads if it is shown without later news of its subject: a run that passed without the one
 * that failed, a record without the change to it, a failure without its retry, a job without its end.
 */
function subjectsOf(call: Called): { brings: string[]; awaits: string[] } {
  const { kind, label, outcome, later } = call;
  const ids = (as: string, text = ""): string[] => findIds(text).map((id) => `${as} ${id}`);
  const [brings, awaits] = [[sameCall(call)], [sameCall(call)]];
  if (acts(call)) (wentWrong(call) ? awaits : brings).push(`retry ${actionName(call)}`);
  if (kind === "action") {
    brings.push(...ids("changes", label));
    awaits.push(...ids("changes", `${label} ${outcome?.quote}`));
  }
  if (kind === "lookup") awaits.push(...ids("changes", label));
  if (kind !== "command") brings.push(...ids("checks", label));
  if (later === "checked later") awaits.push(...ids("checks", outcome?.quote));
  return { brings, awaits };
}

export function weighCalls(events: readonly Event[], scales: Scales): Piece[] {
  const pieces: Piece[] = [];
  const actions = new Map<string, number>();
  /** For each subject, the last call of each tool that brought news of it. */
  const news = new Map<string, Map<string, Piece>>();
  const newsOf = (subject: string): Piece[] => [...(news.get(subject)?.values() ?? [])];
  const retried = new Set<Piece>();
  for (const event of events.toReversed()) {
    if (event.type !== "called") continue;
    const action = acts(event) ? actionName(event) : undefined;
    const alike = action === undefined ? 0 : (actions.get(action) ?? 0);
    if (action !== undefined) actions.set(action, alike + 1);
    const own = piecesOf(event, alike, scales);
    if (!scales.isAtStake(event.keptIn)) continue;
    for (const piece of own) pieces.push(piece);
    const [name] = own;
    if (!name || event.keptIn) continue;
    const { brings, awaits } = subjectsOf(event);
    const later = new Set(awaits.flatMap(newsOf));
    for (const piece of [name, name.within]) piece?.needs.push(...later);
    // The retry alone would hide that the thing may have been done twice.
    const [retry] = acts(event) && mayHaveWorked(event) ? newsOf(sameCall(event)) : [];
    if (retry && !retried.has(retry)) {
      retried.add(retry);
      for (const piece of [retry, retry.within]) piece?.needs.push(name);
    }
    const tool = actionName(event);
    for (const subject of brings) {
      const byTool = news.get(subject) ?? new Map<string, Piece>();
      // A failure is followed by its own retry, which is the next.
      const isNew = !byTool.has(tool) && byTool.size < MOST_NEWS;
      if (isNew || subject.startsWith("retry ")) news.set(subject, byTool.set(tool, name));
    }
  }
  return pieces;
}
