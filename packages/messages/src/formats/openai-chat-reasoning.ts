// OpenAI's chat API returns no reasoning, but the servers that imitate it do, each in its own field.
import { each, type Fields } from "../fields.js";
import type { Family, ReasoningPart } from "../message.js";
import { leftover, notebook } from "../native.js";

const { note, notesOf } = notebook<{ field: string; textKey: string; signatureKey: string }>(
  "openai-chat",
);

/** DeepSeek and xAI; Groq and OpenRouter. */
const TEXT_FIELDS = ["reasoning_content", "reasoning"];
/** LiteLLM; OpenRouter. */
const LIST_FIELDS = ["thinking_blocks", "reasoning_details"];
/** How OpenRouter's `format` starts. */
const ISSUERS: [string, Family][] = [
  ["anthropic", "anthropic"],
  ["openai", "openai"],
  ["google", "gemini"],
];

/** Adds the fields that it reads to `taken`. */
export function readReasoning(wire: Fields, taken: string[]): ReasoningPart[] {
  const parts: ReasoningPart[] = [];
  for (const field of TEXT_FIELDS) {
    const text = wire[field];
    if (typeof text !== "string") continue;
    parts.push(note({ type: "reasoning", text }, { field }));
    taken.push(field);
  }
  for (const field of LIST_FIELDS) {
    const list = wire[field];
    if (!Array.isArray(list) || list.length === 0) continue;
    each(list, field, (block) => parts.push(readBlock(block, field)));
    taken.push(field);
  }
  return parts;
}

function readBlock(block: Fields, field: string): ReasoningPart {
  const isText = (key: string): boolean => typeof block[key] === "string";
  const textKey = ["thinking", "text", "summary"].find(isText);
  const signatureKey = ["signature", "data"].find(isText);
  const origin = field === "thinking_blocks" ? "anthropic" : String(block.format);
  const issuer = ISSUERS.find(([prefix]) => origin.startsWith(prefix))?.[1];
  const part: ReasoningPart = { type: "reasoning", text: textKey ? String(block[textKey]) : "" };
  if (signatureKey) part.signature = String(block[signatureKey]);
  if (issuer) part.issuer = issuer;
  if (issuer === "anthropic" && signatureKey === "data") part.redacted = true;
  const rest = leftover(block, ...[textKey, signatureKey].filter((key) => key !== undefined));
  return note(part, { field, textKey, signatureKey, rest });
}

/** Adds the part to the message `wire`, in the field that it came from. */
export function writeReasoning(part: ReasoningPart, wire: Fields): void {
  const { field = "reasoning_content", textKey, signatureKey, rest } = notesOf(part);
  if (TEXT_FIELDS.includes(field)) {
    wire[field] = part.text;
    return;
  }
  const block = {
    ...rest,
    ...(textKey && { [textKey]: part.text }),
    ...(signatureKey && { [signatureKey]: part.signature }),
  };
  wire[field] = [...((wire[field] ?? []) as unknown[]), block];
}
