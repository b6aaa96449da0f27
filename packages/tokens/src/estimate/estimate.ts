import { assertText } from "../errors.js";

/** The best estimate of the o200k count that needs no vocabulary. */
export function quickCount(text: string): number {
  assertText(text);
  let tokens = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    tokens += code > 0x7ff ? 0.8 : code > 0x7f ? 0.4 : code > 0x60 || code === 0x20 ? 0.2 : 0.55;
  }
  return Math.ceil(tokens);
}

/** `quickCount` with a margin, so that it is rarely under the o200k count. */
export function safeCount(text: string): number {
  return Math.ceil(quickCount(text) * 1.15);
}
