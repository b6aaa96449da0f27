// One API has a call's input as JSON text and another as an object. On the way, `JSON.parse` would
// round a 64-bit id, so it travels as a string behind a mark that no file can foresee.
import type { Message } from "@windrow/messages";
import { parseJson, stringifyJson } from "@windrow/messages/logs";

const MARK = crypto.randomUUID();
/** With a backslash where it stands in JSON text that is itself in a string. */
const MARKED = new RegExp(`\\\\?"${MARK}(-?\\d+)\\\\?"`, "g");
const MAY_BE_LONG = /\d{16}/;

export function protectValue(value: unknown): unknown {
  const json = stringifyJson(value);
  return MAY_BE_LONG.test(json) ? parseJson(json, (digits) => MARK + digits) : value;
}

export function protectCalls(message: Message): Message {
  const parts = message.parts.map((part) =>
    part.type === "tool-call" ? { ...part, input: protectText(part.input) } : part,
  );
  return { ...message, parts };
}

function protectText(input: string): string {
  if (!MAY_BE_LONG.test(input)) return input;
  try {
    const marked = JSON.stringify(protectValue(parseJson(input)));
    return marked.includes(MARK) ? marked : input;
  } catch {
    // Input that is not JSON stays text in every API.
    return input;
  }
}

export function restore<T>(value: T): T {
  const json = stringifyJson(value);
  return json.includes(MARK) ? (parseJson(json.replace(MARKED, "$1")) as T) : value;
}
