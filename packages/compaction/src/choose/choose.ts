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

interface Offer {
  piece: Piece;
  density: number;
  /** Settles ties, so that the result is repeatable. */
  order: number;
}

/** However small the budget, a pool has room for one short entry. */
const LEAST_SHARE = 40;
/** A piece with more terms is offered again only once it costs nothing, to keep the time linear. */
const MANY_TERMS = 300;

const byDensity = (a: Offer, b: Offer): number => b.density - a.density || a.order - b.order;

function isIn(piece: Piece | undefined): boolean {
  return piece !== undefined && (piece.isTaken || isIn(piece.within));
}

/** What the user said and the agent did stays while there is room. All else must earn its place. */
function isWorthRoom({ pool }: Piece, density: number): boolean {
  return (
    (pool !== undefined && pool !== "findings" && pool !== "records") || density >= WEIGHTS.least
  );
}

/**
 * What binds the agent may take the total up to `stretch`, and all else stays within `budget`. It uses
 * up `pieces`: what a shorter form has taken of a piece's tokens and worth is subtracted from them.
 */
export function choose(pieces: readonly Piece[], budget: number, stretch: number): Pick[] {
  const picks: Pick[] = [];
  const used = new Map<Piece["pool"], number>();
  let total = 0;
  let offers = 0;

  const usedWith = ({ pool, tokens }: Piece): number => (used.get(pool) ?? 0) + tokens;

  function gainOf(piece: Piece): number {
    const terms = worthOfTerms(piece);
    if (!piece.pool) return piece.worth + terms;
    const { share, after = 0, least = LEAST_SHARE, first, beyond } = POOLS[piece.pool];
    const hasShare = usedWith(piece) <= Math.max(least, share * (budget - after));
    return hasShare ? first * (piece.worth + terms) : beyond * piece.worth + terms;
  }

  /** `piece` and all that it still needs, as far as they fit in `room`. */
  function bundleOf(piece: Piece, room: number): Piece[] {
    const bundle = [piece];
    for (const each of bundle) {
      if ((room -= each.tokens) < 0) break;
      for (const need of each.needs) if (!isIn(need) && !bundle.includes(need)) bundle.push(need);
    }
    return bundle;
  }

  /** What `piece` and its needs add for each token, or `undefined` if they are not to be taken. */
  function densityOf(piece: Piece): number | undefined {
    const mayStretch = piece.pool && usedWith(piece) < POOLS[piece.pool].stretches * stretch;
    const room = (mayStretch ? stretch : budget) - total;
    if (piece.tokens > room || isIn(piece)) return undefined;
    let [cost, gain] = [0, 0];
    for (const each of bundleOf(piece, room)) {
      cost += each.tokens;
      gain += gainOf(each);
    }
    const density = cost > 0 ? gain / cost : Number.MAX_VALUE;
    return cost <= room && isWorthRoom(piece, density) ? density : undefined;
  }

  const queue = new Queue<Offer>([], byDensity);
  function offer(piece: Piece): void {
    const density = densityOf(piece);
    if (density !== undefined) queue.push({ piece, density, order: offers++ });
  }

  function take(piece: Piece): void {
    piece.isTaken = true;
    total += piece.tokens;
    used.set(piece.pool, usedWith(piece));
    cover(piece);
    for (let outer = piece.within; outer; outer = outer.within) {
      outer.tokens -= piece.tokens;
      outer.worth -= piece.worth;
    }
  }

  for (const piece of pieces) {
    for (const need of piece.needs) (need.neededBy ??= []).push(piece);
    offer(piece);
  }
  // An offer may have lost worth since it was made, so the best is weighed again before it is taken.
  for (let best; (best = queue.pop());) {
    const density = densityOf(best.piece);
    if (density === undefined) continue;
    if (density < best.density && density < (queue.peek()?.density ?? -Infinity)) {
      best.density = density;
      queue.push(best);
      continue;
    }
    const bundle = bundleOf(best.piece, Infinity).reverse();
    for (const piece of bundle) if (!isIn(piece)) take(piece);
    for (const piece of bundle) {
      picks.push({ piece, total });
      piece.neededBy?.forEach(offer);
      for (let outer = piece.within; outer; outer = outer.within) {
        if (outer.terms.length < MANY_TERMS || outer.tokens <= 0) offer(outer);
      }
    }
  }
  return picks;
}
