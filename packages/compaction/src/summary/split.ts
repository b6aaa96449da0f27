import type { Message } from "@windrow/messages";
import { BUDGET_RATIO, MIN_BUDGET } from "../constants.js";
import { renderClipped } from "./render.js";

/** The tokens of conversation to put in one prompt, for a summariser that can take `usable`. */
export function computeBudget(usable: number): number {
  return Math.max(MIN_BUDGET, Math.floor(usable * BUDGET_RATIO));
}

/** Packs whole messages, in order, into chunks within `budget`. A larger one is a chunk alone. */
export function split<M extends Message>(
  transcript: readonly M[],
  budget: number,
  estimate: (text: string) => number,
): M[][] {
  const chunks: M[][] = [];
  let used = 0;
  for (const message of transcript) {
    const size = estimate(renderClipped(message));
    const last = chunks.at(-1);
    if (last && used + size <= budget) {
      last.push(message);
      used += size;
    } else {
      chunks.push([message]);
      used = size;
    }
  }
  return chunks;
}
