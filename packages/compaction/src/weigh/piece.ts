import type { Part } from "@windrow/messages";
import type { Counter } from "@windrow/tokens";
import type { Event, KnownFile } from "../read/facts.js";
import type { Covering, Term, Vocabulary } from "./terms.js";
import type { POOLS } from "./weights.js";

/** Something that can be kept or not: one form of a fact, or of a part of one. */
export interface Piece extends Covering {
  /** A fact, a list of lines, or a result that could stay as it is. */
  of: Event | KnownFile | string[] | Part;
  /** `name` says that there was such a thing, `full` is a call's whole line, `span` is content, and `start` the start of a line. */
  form: "name" | "full" | "span" | "start";
  /** A span's characters of a text, or else its lines. */
  from: number;
  to: number;
  tokens: number;
  /** Beside that of its terms. */
  worth: number;
  terms: Term[];
  /** What it would mislead without, or make no sense without. */
  needs: Piece[];
  /** The longer form that holds it. Its `tokens` and `worth` include this one's. */
  within?: Piece | undefined;
  pool?: keyof typeof POOLS | undefined;
  /** These two are for choosing to fill in. */
  isTaken: boolean;
  neededBy: Piece[] | undefined;
}

/** What every part of weighing needs to know. */
export interface Scales {
  /** The newest step. */
  now: number;
  /** Near 1 where the user gives instructions and the agent works, and 0 in plain talk. */
  work: number;
  count: Counter;
  vocabulary: Vocabulary;
  /** How many lines of each shape have been weighed, the newest first. */
  shapes: Map<string, number>;
  /** Whether a fact held by that part would be lost unless chosen. No part means a folded turn. */
  isAtStake: (keptIn: Part | undefined) => boolean;
}

export function makePiece(
  of: Piece["of"],
  form: Piece["form"],
  fields: Partial<Piece> & Pick<Piece, "tokens">,
): Piece {
  const {
    from = 0,
    to = 0,
    tokens,
    worth = 0,
    terms = [],
    voice = 0,
    needs = [],
    within,
    pool,
  } = fields;
  const isSource = "touches" in of ? form === "span" : "label" in of || Array.isArray(of);
  return {
    of,
    form,
    from,
    to,
    tokens,
    worth,
    terms,
    voice,
    isSource,
    needs,
    within,
    pool,
    isTaken: false,
    neededBy: undefined,
  };
}

export function allTerms(pieces: readonly Pick<Piece, "terms">[]): Term[] {
  const terms = new Set<Term>();
  for (const piece of pieces) for (const term of piece.terms) terms.add(term);
  return [...terms];
}
