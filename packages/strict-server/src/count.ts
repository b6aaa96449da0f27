import { get_encoding, type Tiktoken } from "tiktoken";
import * as z from "zod";
import type { Api, Prompt, Step, Tool } from "./types.js";

const MAX_CACHED_CHARACTERS = 32_000_000;
// tiktoken takes quadratic time over an unbroken run, so a long one is counted in pieces.
const LONG_RUN = /(\p{L}{512}|\s{512}|[^\s\p{L}\p{N}]{512})/u;

/** An image counts as 1024 × 1024 pixels. */
const IMAGE_TOKENS: Record<Api, number> = {
  "openai-chat": 765,
  "openai-responses": 765,
  anthropic: 1369,
  gemini: 1120,
};

/** The hidden prompt that Anthropic adds for tools. Other models get Sonnet 5's. */
const TOOL_PROMPTS: [RegExp, number][] = [
  [/opus-5/, 286],
  [/opus-4-7/, 675],
  [/-4-6/, 497],
  [/-4-5/, 496],
];

let encoding: Tiktoken | undefined;
const counts = new Map<string, number>();
let cachedCharacters = 0;

const sum = (numbers: number[]): number => numbers.reduce((total, n) => total + n, 0);

function remembered(text: string, count: () => number): number {
  let tokens = counts.get(text);
  if (tokens !== undefined) return tokens;
  tokens = count();
  cachedCharacters += text.length + 50;
  if (cachedCharacters > MAX_CACHED_CHARACTERS) {
    counts.clear();
    cachedCharacters = 0;
  }
  counts.set(text, tokens);
  return tokens;
}

function encodedLength(text: string): number {
  encoding ??= get_encoding("o200k_base");
  return encoding.encode_ordinary(text).length;
}

export function countText(text: string): number {
  return remembered(text, () => {
    const pieces = text.split(LONG_RUN);
    if (pieces.length === 1) return encodedLength(text);
    return sum(pieces.map((piece) => remembered(piece, () => encodedLength(piece))));
  });
}

function countStep({ role, text, reasoning, calls, images, name }: Step, api: Api): number {
  return sum([
    3 + countText(role) + countText(text) + countText(reasoning),
    name ? countText(name) + 1 : 0,
    images * IMAGE_TOKENS[api],
    // The framing of a call is not published. It is given a message's.
    ...calls.map((call) => 3 + countText(call.name) + countText(call.arguments)),
  ]);
}

const Property = z.object({
  type: z.union([z.string(), z.array(z.string())]).default(""),
  description: z.string().default(""),
  enum: z.array(z.unknown()).optional(),
  properties: z.unknown().optional(),
  items: z.unknown().optional(),
  anyOf: z.unknown().optional(),
});
const Parameters = z
  .object({ properties: z.record(z.string(), Property.catch({ type: "", description: "" })) })
  .catch({ properties: {} });

const withoutFullStop = (text: string): string => text.replace(/\.$/, "");

function countProperty([key, property]: [string, z.infer<typeof Property>]): number {
  const nested = property.properties ?? property.items ?? property.anyOf;
  return sum([
    3 + countText(`${key}:${String(property.type)}:${withoutFullStop(property.description)}`),
    property.enum ? sum(property.enum.map((item) => 3 + countText(String(item)))) - 3 : 0,
    // OpenAI's recipe stops at the first level. What lies deeper is counted as JSON.
    nested ? countText(JSON.stringify(nested)) : 0,
  ]);
}

function countTool({ name, description, parameters }: Tool): number {
  const properties = Object.entries(Parameters.parse(parameters).properties);
  const heading = 7 + countText(`${name}:${withoutFullStop(description)}`);
  return heading + (properties.length ? 3 + sum(properties.map(countProperty)) : 0);
}

function countTools({ api, model, tools }: Prompt): number {
  if (!tools.length) return 0;
  const hidden = TOOL_PROMPTS.find(([pattern]) => pattern.test(model))?.[1] ?? 354;
  return sum(tools.map(countTool)) + (api === "anthropic" ? hidden : 12);
}

export interface Sizes {
  /** The tokens up to and including the tools, then each step in turn. */
  prefixes: number[];
  total: number;
}

export function measure(prompt: Prompt, multiplier = 1): Sizes {
  let total = 0;
  const parts = [countTools(prompt), ...prompt.steps.map((step) => countStep(step, prompt.api))];
  const prefixes = parts.map((tokens) => Math.ceil((total += tokens) * multiplier));
  return { prefixes, total: Math.ceil((total + 3) * multiplier) };
}
