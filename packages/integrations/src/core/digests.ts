import { canonicalText } from "@windrow/compaction";
import type { Message } from "@windrow/messages";

/**
 * Gives a function that names each prefix of a conversation: entry `n` stands for the first `n + 1`
 * messages. A leading system prompt is left out, since many carry the time. The seed is random, so
 * that nobody can write a conversation that is taken for another.
 */
export function createDigester(): (messages: readonly Message[]) => string[] {
  const seeds = crypto.getRandomValues(new Uint32Array(2));
  return (messages) => {
    let [low = 0, high = 0] = seeds;
    function add(text: string): void {
      let [a, b] = [low + text.length, high];
      for (let index = 0; index < text.length; index++) {
        a = Math.imul(a ^ text.charCodeAt(index), 0x9e3779b1);
        a ^= a >>> 15;
        b = Math.imul(b ^ (b >>> 13) ^ a, 0x85ebca6b);
      }
      [low, high] = [a ^ (b >>> 16), b];
    }
    let isLeading = true;
    return messages.map((message) => {
      isLeading &&= message.role === "system";
      if (!isLeading) add(canonicalText(message));
      return `${(low >>> 0).toString(36)}-${(high >>> 0).toString(36)}`;
    });
  };
}
