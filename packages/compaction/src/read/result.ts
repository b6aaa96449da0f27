import type { Part } from "@windrow/messages";
import { isRecord, parseContainer } from "../json.js";
import { opaqueText, wholeOutput } from "../opaque.js";
import { withoutResultHeading } from "./user-text.js";

export interface Result {
  output: string;
  isError?: boolean | undefined;
}

const ENVELOPE_KEYS = ["content", "result", "output", "value"];
const isLabel = (key: string): boolean =>
  /^(?:type|is_?error|structuredContent|toolName)$/i.test(key);

/** What a part that answers a call says. A provider-run tool's result is opaque, so it is its JSON. */
export function resultIn(part: Part): Result {
  if (part.type === "opaque") return { output: opaqueText(part) };
  if (part.type === "text") return { output: withoutResultHeading(part.text).trimStart() };
  return "output" in part ? { output: wholeOutput(part), isError: part.isError } : { output: "" };
}

function unwrap(value: unknown, isError: boolean | undefined): Result | undefined {
  if (typeof value === "string") return { output: value, isError };
  if (Array.isArray(value)) {
    const texts = value.map((block) => isRecord(block) && block.type === "text" && block.text);
    const isText = texts.length > 0 && texts.every((text) => typeof text === "string");
    return isText ? { output: texts.join("\n"), isError } : undefined;
  }
  if (!isRecord(value)) return undefined;
  const [key = "", other] = Object.keys(value).filter((name) => !isLabel(name));
  if (other || !ENVELOPE_KEYS.includes(key)) return undefined;
  return unwrap(value[key], isError || value.isError === true || value.is_error === true);
}

/** `result` without JSON that only wraps its text, such as an MCP server's list of text blocks. */
export function withoutEnvelope(result: Result): Result {
  return unwrap(parseContainer(result.output), result.isError) ?? result;
}
