import { createHash, randomBytes } from "node:crypto";

// Signatures and ids carry all that is needed to check them, so a conversation can go on with
// another server. They catch accidents, not forgery.

export const digest = (...parts: string[]): string =>
  createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 16);

/** What the ids in one reply have in common. */
export const newKey = (): string => randomBytes(8).toString("hex");
