// What a message shows to the model, with escapes and white space ignored.
import { remembering, type ChatMessage } from "./chat.js";

const CONTEXT_LENGTH = 16;
const WORD_CHARACTER = /[\p{L}\p{N}_]/u;

export const flatten = (text: string): string =>
  text
    .replace(/\\+([nrt"']?)/g, (_, next: string) => (/["']/.test(next) ? next : " "))
    .replace(/\s+/g, " ");

/** Each string and number inside a JSON value, with the key that it stands under. */
export function leaves(value: unknown, key = ""): { key: string; text: string }[] {
  if (typeof value === "string" || typeof value === "number") return [{ key, text: String(value) }];
  if (Array.isArray(value)) return value.flatMap((inner) => leaves(inner, key));
  return Object.entries(value ?? {}).flatMap(([name, inner]) => leaves(inner, name));
}

/** Reads each text once, however many requests repeat it. */
export function createReader(): (message: ChatMessage) => string {
  const content = remembering(flatten);
  const input = remembering((json: string) =>
    flatten(
      leaves(JSON.parse(json))
        .map(({ text }) => text)
        .join(" "),
    ),
  );
  const known = new WeakMap<ChatMessage, string>();
  return (message) => {
    const text =
      known.get(message) ??
      [
        content(message.content),
        ...(message.tool_calls ?? []).map((call) => input(call.function.arguments)),
      ].join(" ");
    known.set(message, text);
    return text;
  };
}

/** Where `value` stands in `text` as a whole word. */
function* findWord(text: string, value: string): Generator<number> {
  for (let at = text.indexOf(value); at !== -1; at = text.indexOf(value, at + 1)) {
    if (!WORD_CHARACTER.test(text.charAt(at - 1) + text.charAt(at + value.length))) yield at;
  }
}

export const showsWord = (text: string, value: string): boolean =>
  !findWord(text, value).next().done;

/** What stands around each showing of `value`: the text before it, the text after it, and its label. */
export function* listContexts(text: string, value: string): Generator<string> {
  for (const at of findWord(text, value)) {
    const before = text.slice(Math.max(0, at - CONTEXT_LENGTH), at);
    yield `before ${before}`;
    yield `after ${text.slice(at + value.length, at + value.length + CONTEXT_LENGTH)}`;
    const label = /(\w{1,16})["']? ?[=:] ?["']?$/.exec(before)?.[1];
    if (label) yield `label ${label}`;
  }
}
