// Reads the parts of a tokenizer.json. Every refusal names the place in the file.
import { show, TokensError } from "../errors.js";

export type Fields = Record<string, unknown>;

/** One step of a normalizer, a pre-tokenizer or a decoder. */
export interface Step {
  type: string;
  fields: Fields;
  place: string;
}

const MAX_STEPS = 32;
export const MAX_TOKENS = 2_000_000;
/** The longest token, pattern or replacement, in UTF-16 code units. */
export const MAX_TEXT = 4096;

export function invalid(place: string, expected: string, value: unknown): TokensError {
  const found = value === undefined ? "but it is missing" : `not ${show(value)}`;
  return new TokensError("invalid_tokenizer", `${place} must be ${expected}, ${found}.`);
}

export function unsupported(place: string, part: string): TokensError {
  return new TokensError("unsupported_tokenizer", `${place}: ${part} is not supported.`);
}

export function unsupportedStep({ place, type }: Step): TokensError {
  return unsupported(place, `the type ${show(type)}`);
}

export function readFields(value: unknown, place: string): Fields {
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return value as Fields;
  throw invalid(place, "an object", value);
}

export function readList(value: unknown, place: string, most: number): unknown[] {
  if (!Array.isArray(value)) throw invalid(place, "a list", value);
  if (value.length > most) throw unsupported(place, `a list of more than ${most} items`);
  return value;
}

export function readString(value: unknown, place: string): string {
  if (typeof value !== "string") throw invalid(place, "a string", value);
  if (value.length > MAX_TEXT) throw unsupported(place, `more than ${MAX_TEXT} characters`);
  return value;
}

export function readFlag(value: unknown, place: string, byDefault = false): boolean {
  const flag = value ?? byDefault;
  if (typeof flag !== "boolean") throw invalid(place, "true or false", value);
  return flag;
}

/** The steps of a part in their order, with sequences opened. `listKey` is where those list theirs. */
export function readSteps(part: unknown, partPlace: string, listKey: string): Step[] {
  const steps: Step[] = [];
  let visits = 0;
  function visit(value: unknown, place: string): void {
    if (++visits > MAX_STEPS) throw unsupported(partPlace, `more than ${MAX_STEPS} steps`);
    const fields = readFields(value, place);
    const type = readString(fields.type, `${place}.type`);
    if (type !== "Sequence") return void steps.push({ type, fields, place });
    const list = readList(fields[listKey], `${place}.${listKey}`, MAX_STEPS);
    list.forEach((step, index) => visit(step, `${place}.${listKey}[${index}]`));
  }
  if (part !== null && part !== undefined) visit(part, partPlace);
  return steps;
}

/** What a `Replace` step does, in a normalizer or a decoder. */
export function readReplace({ fields, place }: Step): (text: string) => string {
  const pattern = readFields(fields.pattern, `${place}.pattern`);
  if ("Regex" in pattern) throw unsupported(place, "Replace with a regular expression");
  const from = readString(pattern.String, `${place}.pattern.String`);
  const to = readString(fields.content, `${place}.content`).replaceAll("$", "$$$$");
  if (from === "") throw invalid(`${place}.pattern.String`, "some text", from);
  return (text) => text.replaceAll(from, to);
}

export function isId(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 0 && (value as number) < MAX_TOKENS;
}

export function invalidId(place: string, value: unknown): TokensError {
  return invalid(place, `a whole number from 0 to ${MAX_TOKENS - 1}`, value);
}
