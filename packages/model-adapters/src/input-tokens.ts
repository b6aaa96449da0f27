import { isRecord } from "./json.js";

const fields = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
const records = (value: unknown): Record<string, unknown>[] =>
  Array.isArray(value) ? value.filter(isRecord) : [];
const sum = (values: unknown[]): number =>
  values.reduce<number>((total, value) => total + (typeof value === "number" ? value : 0), 0);

/**
 * The size of a request, cached tokens included, by its parsed reply or an event of its stream. It
 * reads OpenAI's two APIs, Anthropic's, Gemini's and Ollama's. Of a stream's figures, take the largest.
 */
export function readInputTokens(reply: unknown): number | undefined {
  const body = fields(reply);
  const total = fields(body.usage ?? fields(body.response).usage ?? fields(body.message).usage);
  // Anthropic adds up the passes of a reply that ran its own tools. The request is the first one's input.
  const usage = records(total.iterations)[0] ?? total;
  // The count of a compaction pass is not the size of what it compacted.
  if (usage.type === "compaction") return undefined;
  const stated =
    usage.prompt_tokens ?? fields(body.usageMetadata).promptTokenCount ?? body.prompt_eval_count;
  const input = sum(
    stated === undefined
      ? [usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens]
      : [stated],
  );
  // What Anthropic's context editing cleared was sent too.
  const edits = records(fields(body.context_management).applied_edits);
  return input > 0 ? input + sum(edits.map((edit) => edit.cleared_input_tokens)) : undefined;
}
