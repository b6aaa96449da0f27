// What was said: by the user, the assistant and the harness.
import { sum } from "../numbers.js";
import { isUsers, relaysUser, type Event, type Said } from "../read/facts.js";
import { findCue, hasCue } from "../read/languages.js";
import { head, shortened } from "../text.js";
import { passages } from "./passages.js";
import { allTerms, makePiece, type Piece, type Scales } from "./piece.js";
import { seen, uttered, type Mention, type Term } from "./terms.js";
import { faded, WEIGHTS } from "./weights.js";

/** What a speaker's label takes, on one line and around several, and what marks a gap. */
const TOKENS = { label: 4, tags: 9, gap: 3 };
/** A reply of so few tokens, with its label, may mean nothing without its question. */
const SHORT_REPLY = 14;
const BARE_REPLY = 16;
/** The letters that say what a long request is about, and the fewest tokens that still show it. */
const REQUEST_OPENING = 260;
const SHORTEST_REQUEST = 30;
const QUESTION = /[?？؟]/;
/** A word that more texts than this have does not show that two of them are about one thing. */
const MOST_SHARED = 8;

type Role =
  "latest" | "binding" | "user" | "offer" | "report" | "remark" | "talk" | "document" | "notice";

export interface WeighedTalk {
  pieces: Piece[];
  /** Adds what depends on how rare each word has turned out to be. */
  settle: () => void;
}

const binds = (role: Role): boolean => role === "latest" || role === "binding";

function saysYes({ text }: Said): boolean {
  const cue = findCue("assent", head(text, 40));
  return cue !== null && cue.index <= 1;
}

/** A yes, or a reply so short that it can only choose among what was offered. */
const decides = (reply: Said): boolean => reply.text.length <= BARE_REPLY || saysYes(reply);

function findRoles(events: readonly Event[], work: number): Map<Said, Role> {
  const said = events.filter((event) => event.type === "said");
  const requests = said.filter(({ by }) => by === "user");
  const binding = new Set([requests[0], said.findLast(({ by }) => by === "plan")]);
  const roles = new Map<Said, Role>();
  let hasWorked = false;
  for (const [index, event] of events.entries()) {
    const next = events[index + 1];
    if (event.type === "called") hasWorked = true;
    else if (event === requests.at(-1)) roles.set(event, "latest");
    else if (binding.has(event) || event.isOpen || event.by === "note") roles.set(event, "binding");
    else if (event.by === "harness") roles.set(event, relaysUser(event) ? "user" : "notice");
    else if (event.by === "attachment") roles.set(event, "document");
    else if (event.by !== "assistant") roles.set(event, "user");
    else if (
      next?.type === "said" &&
      next.by === "user" &&
      !next.followsGap &&
      decides(next) &&
      QUESTION.test(event.text.slice(-400))
    )
      roles.set(event, "offer");
    else if (next && !isUsers(next)) roles.set(event, "remark");
    else roles.set(event, hasWorked || work > 0.5 ? "report" : "talk");
    if (isUsers(event)) hasWorked = false;
  }
  return roles;
}

/** The worth of a token that is `depth` tokens from the nearer end of what was said. */
function perToken(role: Role, age: number, depth: number, work: number): number {
  const { binding, user, offer, report, remark, notice, fresh } = WEIGHTS;
  const deep = (weights: { depth: number }): number => faded(depth, { fades: weights.depth });
  const freshness = fresh.perToken * faded(age, fresh) ** 2;
  switch (role) {
    case "latest":
      return binding.latest * binding.perToken * deep(user) ** 2;
    case "binding":
      return binding.perToken * deep(user) ** 2;
    case "user":
      return (user.inTalk + user.perToken * work ** 2 * faded(age, user)) * deep(user) ** 2;
    case "offer":
      return offer.perToken * work * deep(report) + freshness;
    case "report":
    case "document":
      return report.perToken * faded(age, report) * deep(report) + freshness;
    case "remark":
      return remark.perToken * faded(age, remark) + freshness;
    case "talk":
      return freshness;
    case "notice":
      return notice.perToken * faded(age, notice) * deep(notice);
  }
}

function speakerWeights(said: Said, role: Role, age: number): { voice: number; mention: Mention } {
  const { voice, mention } = WEIGHTS;
  if (role === "notice") return { voice: voice.tool, mention: seen(mention.read, age) };
  if (role === "document") return { voice: voice.document, mention: seen(mention.result, age) };
  return isUsers(said) || role === "offer"
    ? { voice: voice.user, mention: uttered(mention.user, age) }
    : { voice: voice.assistant, mention: uttered(mention.assistant, age) };
}

function poolFor(role: Role, isOpening: boolean, depth: number, work: number): Piece["pool"] {
  if (role === "report" || role === "remark") return work > 0.5 ? "findings" : undefined;
  if (!binds(role) && role !== "user") return undefined;
  if (isOpening) return binds(role) || work > 0.5 ? "requests" : "talk";
  return binds(role) && depth < 2 * WEIGHTS.user.depth ? "binding" : "longMessages";
}

/** A last sentence that ends in a colon only announces the call that follows. */
function withoutAnnouncement(text: string): string {
  if (!/[:：]$/.test(text)) return text;
  return text.slice(
    0,
    Math.max(...[". ", "! ", "? ", "。", "\n"].map((end) => text.lastIndexOf(end))) + 1,
  );
}

/** Its passages, and then the whole of it where there are several. */
function piecesOf(
  said: Said,
  role: Role,
  isRepeat: boolean,
  { now, work, count, vocabulary }: Scales,
): Piece[] {
  const age = now - said.at;
  const { voice, mention } = speakerWeights(said, role, age);
  const telling = role === "remark" ? withoutAnnouncement(said.text).length : said.text.length;
  const spans = passages(said.text, isUsers(said) ? REQUEST_OPENING : undefined).map(
    ({ from, to }) => {
      const text = said.text.slice(from, to);
      const names = vocabulary.names(text, mention);
      const words = vocabulary.words(text.slice(0, Math.max(0, telling - from)), mention);
      return makePiece(said, "span", {
        from,
        to,
        tokens: count(text),
        terms: names.concat(words),
        voice,
      });
    },
  );
  const total = sum(spans, ({ tokens }) => tokens);
  const isEmpty = role === "user" && spans.every(({ terms }) => terms.length === 0);
  const factor = isRepeat ? WEIGHTS.repeat : isEmpty ? WEIGHTS.user.empty : 1;
  let before = 0;
  for (const span of spans) {
    // A request may follow the text that it is about, but a report puts its point first.
    const depth = isUsers(said) ? Math.min(before, total - before - span.tokens) : before;
    before += span.tokens;
    const share = Math.max(0, Math.min(span.to, telling) - span.from) / (span.to - span.from);
    span.worth =
      factor *
      share *
      perToken(role, age, depth, work) *
      (span.tokens + (spans.length === 1 ? TOKENS.label : 0));
    if (span.from === 0 && spans.length > 1) span.worth *= WEIGHTS.opening;
    // The twelfth "go on" is counted, and need not be shown.
    if (!(isRepeat && isEmpty)) span.pool = poolFor(role, span.from === 0, depth, work);
  }
  const label = said.isOpen || said.text.includes("\n") ? TOKENS.tags : TOKENS.label;
  const [first] = spans;
  if (!first || spans.length === 1)
    return spans.map((span) => Object.assign(span, { tokens: span.tokens + label }));

  const name = makePiece(said, "name", { tokens: label });
  const worth = sum(spans, (span) => span.worth);
  const pool = spans.some((span) => span.pool === "longMessages")
    ? "longMessages"
    : spans.at(-1)?.pool;
  const whole = makePiece(said, "span", {
    to: said.text.length,
    tokens: total,
    worth,
    terms: allTerms(spans),
    voice,
    needs: [name],
    pool,
  });
  // The opening says what the rest is: a request about a pasted text, or the answer that the details support.
  for (const span of spans) {
    Object.assign(span, {
      tokens: span.tokens + TOKENS.gap,
      within: whole,
      needs: [span === first ? name : first],
    });
  }
  return [...spans, whole];
}

const textOf = ({ of, from, to }: Piece): string => (of as Said).text.slice(from, to);

/** The least that shows a request, for when not even its opening fits. A short one is that already. */
function firstWords(opening: Piece | undefined, { count }: Scales): Piece[] {
  if (opening?.pool !== "requests") return [];
  if (opening.tokens < 1.5 * SHORTEST_REQUEST) {
    opening.pool = "firstWords";
    return [];
  }
  const text = textOf(opening);
  const start = shortened(
    text,
    Math.floor((text.length * SHORTEST_REQUEST) / opening.tokens),
  ).slice(0, -1);
  const { of, worth, needs } = opening;
  return [
    makePiece(of, "span", {
      to: start.length,
      tokens: count(start) + TOKENS.tags,
      worth: worth / 2,
      pool: "firstWords",
      needs,
      within: opening,
    }),
  ];
}

/** A rule is worth its rare words, and may not be kept without a later correction on the same subject. */
function weighRules(spans: readonly Piece[]): void {
  const corrections = new Map<Term, Piece>();
  for (const span of spans.toReversed()) {
    const text = textOf(span);
    const corrects = hasCue("correction", text);
    const subjects = span.terms.filter((term) => !term.isName && term.texts <= MOST_SHARED);
    if (corrects || hasCue("rule", text)) {
      const bonus = WEIGHTS.user.rule * sum(span.terms, (term) => (term.isName ? 0 : term.worth));
      span.worth += bonus;
      if (span.within) span.within.worth += bonus;
      const later = new Set(subjects.flatMap((term) => corrections.get(term) ?? []));
      for (const piece of [span, span.within])
        piece?.needs.push(...[...later].filter(({ of }) => of !== span.of));
    }
    if (corrects)
      for (const term of subjects) if (!corrections.has(term)) corrections.set(term, span);
  }
}

export function weighTalk(events: readonly Event[], scales: Scales): WeighedTalk {
  const roles = findRoles(events, scales.work);
  const lastOfText = new Map([...roles.keys()].map((said) => [head(said.text, 2000), said]));
  const pieces: Piece[] = [];
  const usersSpans: Piece[] = [];
  let before: Piece[] = [];
  let offer: Piece[] | undefined;
  for (const [said, role] of roles) {
    const last = lastOfText.get(head(said.text, 2000));
    const isDecision = offer !== undefined && said.by === "user";
    const isRepeat = !binds(role) && !isDecision && last !== said && last?.text === said.text;
    const own = piecesOf(said, role, isRepeat, scales);
    const spans = own.length > 1 ? own.slice(0, -1) : own;
    const isAtStake = scales.isAtStake(said.keptIn);
    const isShortReply =
      said.by === "user" && !said.followsGap && sum(spans, ({ tokens }) => tokens) <= SHORT_REPLY;
    const question =
      isShortReply &&
      (before.findLast((span) => QUESTION.test(textOf(span))) ?? (saysYes(said) && before.at(-1)));
    // An offer that is shown without its answer would read as open.
    if (isDecision && isAtStake && own[0])
      for (const piece of offer ?? []) piece.needs.push(own[0]);
    offer = role === "offer" ? own : undefined;
    if (said.by !== "harness") before = said.by === "assistant" && isAtStake ? spans : [];
    if (question && isAtStake) for (const piece of own) piece.needs.push(question);
    if (question && !isAtStake)
      Object.assign(question, {
        worth: WEIGHTS.binding.perToken * question.tokens,
        pool: "binding",
      });
    if (!isAtStake) continue;
    for (const piece of own.concat(firstWords(own[0], scales))) pieces.push(piece);
    if (isUsers(said)) for (const span of spans) usersSpans.push(span);
  }
  return { pieces, settle: () => weighRules(usersSpans) };
}
