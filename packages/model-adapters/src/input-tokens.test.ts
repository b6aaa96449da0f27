import { expect, test } from "vitest";
import { readInputTokens } from "./input-tokens.js";

const cached = { input_tokens: 10, cache_read_input_tokens: 80, cache_creation_input_tokens: 10 };

test.each([
  { usage: { prompt_tokens: 100, cache_read_input_tokens: 80 } },
  { response: { usage: { input_tokens: 100, input_tokens_details: { cached_tokens: 80 } } } },
  { message: { usage: cached } },
  { usage: { input_tokens: 250, iterations: [cached, { input_tokens: 150 }] } },
  {
    usage: { input_tokens: 60 },
    context_management: { applied_edits: [{ cleared_input_tokens: 40 }] },
  },
  { usageMetadata: { promptTokenCount: 100, cachedContentTokenCount: 80 } },
  { message: { role: "assistant" }, prompt_eval_count: 100 },
])("it reads the whole input of %j", (reply) => expect(readInputTokens(reply)).toBe(100));

test.each([
  null,
  { usage: { input_tokens: 9, iterations: [{ type: "compaction", input_tokens: 3000 }] } },
  "text",
  { usage: null },
  { usage: { output_tokens: 5 } },
  { usage: { prompt_tokens: "9" } },
])("%j tells nothing", (reply) => expect(readInputTokens(reply)).toBeUndefined());
