import { hash } from "../text.js";
import type { History } from "../view/history.js";
import { messageTexts, partTexts, respell } from "./meaning.js";

/** Tells the first `length` turns from any others that they could be mistaken for. Not a secret. */
export type Fingerprint = (length: number) => string;

/** One pass over the text; the second half makes it 64 bits wide. */
type Digest = [chain: number, mix: number];

function add([chain, mix]: Digest, text: string): Digest {
  const next = hash(text, chain + 1);
  return [next, (Math.imul(mix, 31) + next) >>> 0];
}

const spell = ([chain, mix]: Digest): string => `${chain.toString(36)}-${mix.toString(36)}`;

export function digestText(text: string): string {
  return spell(add(add([0, 0], text), text));
}

/** Fingerprints one history after another, and hashes only the turns that differ from the last. */
export function createFingerprinter(): (history: History) => Fingerprint {
  let last: { texts: string[]; digest: Digest }[] = [];
  return ({ turns }) => {
    const [earlier, known]: [typeof last, typeof last] = [last, []];
    let isSame = true;
    return (length) => {
      if (length > turns.length) return "";
      for (const { message } of turns.slice(known.length, length)) {
        const texts = messageTexts(message);
        const old = earlier[known.length];
        isSame &&=
          old?.texts.length === texts.length && texts.every((text, at) => text === old.texts[at]);
        const before = known.at(-1)?.digest ?? [0, 0];
        known.push(isSame && old ? old : { texts, digest: texts.map(respell).reduce(add, before) });
        last = known;
      }
      return spell(known[length - 1]?.digest ?? [0, 0]);
    };
  };
}

/** A version 1 state compared the turns by their exact spelling. */
export function version1Fingerprint({ turns }: History, length: number): string {
  const texts = turns
    .slice(0, length)
    .flatMap(({ message: { role, parts } }) => [
      role,
      ...parts.flatMap((part) => [part.type, ...partTexts(part)]),
    ]);
  return spell(texts.reduce(add, [0, 0]));
}
