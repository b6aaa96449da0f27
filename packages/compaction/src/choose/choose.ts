// Step 3, choose: fill a budget with what adds the most worth for each token.
import Queue from "tinyqueue";
import type { Piece } from "../weigh/piece.js";
import { cover, worthOfTerms } from "../weigh/terms.js";
import { POOLS, WEIGHTS } from "../weigh/weights.js";

export interface Pick {
  piece: Piece;
  /** The tokens of all the picks up to this one. Each start of the list holds all that it needs. */
  total: number;
}

/** However small the budget, a pool has room for one short entry. */
const LEAST_SHARE = 40;

interface Offer {
  piece: Piece;
  density: number;
  /** Settles ties, so that the result is repeatable. */
  order: number;
}

/** The pieces that get cheaper when each piece is taken. */
function findDependents(pieces: readonly Piece[]): Map<Piece, Piece[]> {
  const dependents = new Map<Piece, Piece[]>();
  for (const piece of pieces) {
    for (const need of piece.needs)
      if (!dependents.get(need)?.push(piece)) dependents.set(need, [piece]);
  }
  return dependents;
}

/** What the user said and the agent did stays while there is room. All else must earn its place. */
function isWorthRoom({ pool }: Piece, density: number): boolean {
  return (pool !== undefined && pool !== "findings") || density >= WEIGHTS.least;
}

/** What binds the agent may take the total up to `stretch`. All else stays within `budget`. */
export function choose(pieces: readonly Piece[], budget: number, stretch: number): Pick[] {
  const picks: Pick[] = [];
  const taken = new Set<Piece>();
  /** What the shorter forms of a piece have taken of its tokens and its worth. */
  const paid = new Map<Piece, { tokens: number; worth: number }>();
  const pools: Partial<Record<keyof typeof POOLS, number>> = {};
  const dependents = findDependents(pieces);
  let total = 0;

  const isIn = (piece: Piece | undefined): boolean =>
    piece !== undefined && (taken.has(piece) || isIn(piece.within));
  const costOf = (piece: Piece): number => piece.tokens - (paid.get(piece)?.tokens ?? 0);

  function gainOf(piece: Piece): number {
    const worth = piece.worth - (paid.get(piece)?.worth ?? 0);
    if (!piece.pool) return worth + worthOfTerms(piece);
    const { share, first, beyond } = POOLS[piece.pool];
    const hasShare =
      (pools[piece.pool] ?? 0) + costOf(piece) <= Math.max(LEAST_SHARE, share * budget);
    return hasShare ? first * (worth + worthOfTerms(piece)) : beyond * worth + worthOfTerms(piece);
  }

  /** `piece` with all that it still needs, or nothing if they do not fit. */
  function withNeeds(piece: Piece): { bundle: Piece[]; density: number } | undefined {
    const { pool } = piece;
    const mayStretch = pool && (pools[pool] ?? 0) + costOf(piece) < POOLS[pool].stretches * stretch;
    const room = (mayStretch ? stretch : budget) - total;
    const bundle = [piece];
    let [cost, gain] = [0, 0];
    for (const each of bundle) {
      if ((cost += costOf(each)) > room) return undefined;
      gain += gainOf(each);
      for (const need of each.needs) if (!isIn(need) && !bundle.includes(need)) bundle.push(need);
    }
    return { bundle, density: cost > 0 ? gain / cost : Infinity };
  }

  const queue = new Queue<Offer>([], (a, b) => b.density - a.density || a.order - b.order);
  let offers = 0;
  function offer(piece: Piece): void {
    const density = isIn(piece) ? undefined : withNeeds(piece)?.density;
    if (density !== undefined && isWorthRoom(piece, density))
      queue.push({ piece, density, order: offers++ });
  }

  function take(piece: Piece): void {
    const [tokens, worth] = [costOf(piece), piece.worth - (paid.get(piece)?.worth ?? 0)];
    taken.add(piece);
    total += tokens;
    if (piece.pool) pools[piece.pool] = (pools[piece.pool] ?? 0) + tokens;
    cover(piece);
    for (let outer = piece.within; outer; outer = outer.within) {
      const before = paid.get(outer) ?? { tokens: 0, worth: 0 };
      paid.set(outer, { tokens: before.tokens + tokens, worth: before.worth + worth });
    }
  }

  for (const piece of pieces) offer(piece);
  // An offer can only have lost worth since it was made, so the best is weighed again before it is taken.
  for (let best; (best = queue.pop());) {
    const now = isIn(best.piece) ? undefined : withNeeds(best.piece);
    if (!now || !isWorthRoom(best.piece, now.density)) continue;
    if (now.density < best.density && now.density < (queue.peek()?.density ?? 0)) {
      queue.push({ ...best, density: now.density });
      continue;
    }
    const bundle = now.bundle.reverse().filter((piece) => !isIn(piece) && (take(piece), true));
    for (const piece of bundle) picks.push({ piece, total });
    for (const piece of bundle) {
      for (const dependent of dependents.get(piece) ?? []) offer(dependent);
      // The longest texts are offered again only when they have become cheap, to keep the time linear.
      for (let outer = piece.within; outer; outer = outer.within)
        if (outer.terms.length < 500 || costOf(outer) <= 0) offer(outer);
    }
  }
  return picks;
}
