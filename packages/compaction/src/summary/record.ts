// The messages that a summariser is to read, as chunks of text.
import type { Message, Part } from "@windrow/messages";
import type { Counter } from "@windrow/tokens";
import { clip } from "../clip/clip.js";
import { fairShare, shrinkToFit, sum } from "../numbers.js";
import { head } from "../text.js";
import { render } from "./render.js";

/** A text that is clipped to fewer tokens than this says nothing. */
const LEAST_SHARE = 64;
/** About what the tags around one text take. */
const TAGS = 32;
/** Few texts have more characters than this to a token. */
const CHARS_PER_TOKEN = 6;
const KEYS = ["text", "input", "output"] as const;

/** Joins each call and its result into one part, so that no chunk holds one without the other. */
function withResultsBesideCalls(messages: readonly Message[]): Message[] {
  const waiting = new Map<string, { output: string; isError?: boolean }[]>();
  function join(part: Part): Part[] {
    if (part.type === "reasoning") return [];
    if (part.type === "tool-call") {
      const tool = { type: "tool" as const, name: part.name, input: part.input, output: "" };
      waiting.set(part.id, [...(waiting.get(part.id) ?? []), tool]);
      return [tool];
    }
    const tool = part.type === "tool-result" && waiting.get(part.id)?.shift();
    if (!tool) return [part];
    Object.assign(tool, { output: part.output, isError: part.isError });
    return [];
  }
  return messages
    .map(({ role, parts }) => ({ role, parts: parts.flatMap(join) }))
    .filter(({ parts }) => parts.length > 0);
}

function textsIn(part: Part): [key: string, text: string][] {
  const fields = part as Partial<Record<(typeof KEYS)[number], string>>;
  return KEYS.flatMap((key) => (fields[key] ? [[key, fields[key]] as [string, string]] : []));
}

/** Clips the longest texts evenly to come within `most` tokens. If that fails, the oldest go. */
function within(messages: Message[], most: number, count: Counter): Message[] {
  const sizes = messages.map(({ parts }) => parts.flatMap(textsIn).map(([, text]) => count(text)));
  let [start, least] = [messages.length, 0];
  for (; start > 0; start--) {
    least += sum(sizes[start - 1] ?? [], (size) => Math.min(size, LEAST_SHARE) + TAGS);
    if (least > most && start < messages.length) break;
  }
  const kept = sizes.slice(start).flat();
  const fair = Math.max(LEAST_SHARE, fairShare(kept, most - kept.length * TAGS));
  if (fair === Infinity) return messages.slice(start);
  // In steps, so that one more message seldom changes the chunks of an interrupted summary.
  const maxTokens = Math.floor(2 ** (Math.floor(4 * Math.log2(fair)) / 4));
  const clipped = (part: Part): Part => ({
    ...part,
    ...Object.fromEntries(
      textsIn(part).map(([key, text]) => [key, clip(text, { maxTokens, count })]),
    ),
  });
  return messages.slice(start).map(({ role, parts }) => ({ role, parts: parts.map(clipped) }));
}

/** `messages` as text for a prompt, one piece each, in about `most` tokens at most. */
export function recordPieces(messages: readonly Message[], most: number, count: Counter): string[] {
  return within(withResultsBesideCalls(messages), most, count).map((message) => render(message));
}

/** A piece as slices of at most `budget` tokens, cut at line ends where there are any. */
function slices(piece: string, budget: number, count: Counter): string[] {
  if (count(piece) <= budget) return [piece];
  const quote = (text: string): string => `<conversation excerpt>${text}</conversation>`;
  const sliced: string[] = [];
  for (let rest = piece; rest;) {
    const cut = (length: number): string => {
      const start = head(rest, Math.max(2, length));
      const lineEnd = start.lastIndexOf("\n") + 1;
      return length < rest.length && lineEnd > length / 2 ? start.slice(0, lineEnd) : start;
    };
    const allowance = Math.min(rest.length, budget * CHARS_PER_TOKEN);
    const slice = shrinkToFit(cut, (text) => count(quote(text)), { allowance, budget });
    sliced.push(quote(slice));
    rest = rest.slice(slice.length);
  }
  return sliced;
}

/** Packs `pieces`, in order, into chunks of at most `budget` tokens. */
export function pack(pieces: readonly string[], budget: number, count: Counter): string[][] {
  const chunks: string[][] = [];
  let used = Infinity;
  for (const piece of pieces.flatMap((whole) => slices(whole, budget - 2, count))) {
    const size = count(piece) + 2;
    if (used + size > budget) {
      chunks.push([]);
      used = 0;
    }
    chunks.at(-1)?.push(piece);
    used += size;
  }
  return chunks;
}
