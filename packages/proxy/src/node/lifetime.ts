/** How long a store keeps a state after it was last written. */
export const STATE_LIFETIME_MS = 7 * 24 * 3_600_000;
