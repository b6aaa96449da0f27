export function sum<T>(items: readonly T[], valueOf: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += valueOf(item);
  return total;
}

/**
 * The highest cap under which `sizes` add up to `budget` at most, so that small items stay whole and
 * large ones share the rest equally. Infinite where all of them fit.
 */
export function fairShare(sizes: readonly number[], budget: number): number {
  let left = budget;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return Math.max(0, share);
    left -= size;
  }
  return Infinity;
}

/**
 * Calls `make` with ever less `allowance` until what it makes is within `budget`, and returns the
 * last attempt. Counts do not add up exactly, so a size is only known once a text is whole.
 */
export function shrinkToFit<T>(
  make: (allowance: number) => T,
  sizeOf: (made: T) => number,
  { allowance, budget }: { allowance: number; budget: number },
): T {
  for (let attempt = 0; ; attempt++) {
    const made = make(allowance);
    const size = sizeOf(made);
    if (size <= budget || allowance <= 0) return made;
    const ratio = (Math.max(0, budget) / size) * 0.98 ** (attempt * attempt);
    allowance = Math.max(0, Math.min(allowance - 1, Math.floor(allowance * ratio)));
  }
}
