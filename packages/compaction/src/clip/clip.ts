import * as z from "zod/mini";
import { positiveInteger, string } from "../checks.js";
import { checked } from "../errors.js";
import { parseContainer } from "../json.js";
import type { CompactOptions } from "../options.js";
import { scaleOf } from "../size/scale.js";
import { clipJson } from "./json.js";
import { clipText, type ClipSettings } from "./text.js";

/** Clips a text that is known to be over `maxTokens`. JSON stays JSON. */
export function clipOversized(text: string, maxTokens: number, settings: ClipSettings): string {
  const value = parseContainer(text);
  return value ? clipJson(text, value, maxTokens, settings) : clipText(text, maxTokens, settings);
}

export type ClipOptions = Pick<
  CompactOptions,
  "maxTokens" | "count" | "family" | "model" | "recallTool"
>;

const schema = z.object({ text: string, maxTokens: positiveInteger });

/**
 * Clips one text as `compact` would, for a result that is too large as it arrives. A limit too small
 * for the marker, about 25 tokens, gives the marker alone.
 */
export function clip(text: string, options: ClipOptions): string {
  const { maxTokens, recallTool } = options;
  checked(schema, { text, maxTokens }, "clip");
  const { count } = scaleOf(options);
  return count(text) <= maxTokens ? text : clipOversized(text, maxTokens, { count, recallTool });
}
