import { isRecord, parseJson } from "../json.js";

/** What a failure says about itself, however it was wrapped. */
export interface Evidence {
  status?: number;
  /** Sentences for people, outermost first. */
  messages: string[];
  /** Names for machines, such as `rate_limit_exceeded`. */
  codes: string[];
  /** llama.cpp gives its sizes as fields. */
  sizes: { limit?: number; requested?: number };
}

// Only these fields are read. Others (`failed_generation`, `input`, `requestBodyValues`) echo the
// conversation, which may say anything.
const MESSAGE_FIELDS = [
  ...["body", "responseBody", "error", "errors", "innererror", "response", "data"],
  ...["message", "Message", "msg", "errorMessage", "error_message", "error_msg", "status_msg"],
  ...[
    "title",
    "description",
    "err",
    "detail",
    "details",
    "metadata",
    "raw",
    "base_resp",
    "exception",
    "cause",
  ],
];
const CODE_FIELDS = [
  "code",
  "type",
  "status",
  "reason",
  "error_code",
  "error_type",
  "name",
  "__type",
];
const STATUS_FIELDS = ["status", "statusCode", "status_code", "http_code", "code"];

const MAX_DEPTH = 10;
const MAX_VALUES = 200;
const MAX_MESSAGE_CHARS = 4000;

export function gatherEvidence(failure: unknown): Evidence {
  const evidence: Evidence = { messages: [], codes: [], sizes: {} };
  let visited = 0;

  function noteStatus(value: unknown): void {
    const status = typeof value === "string" || typeof value === "number" ? Number(value) : 0;
    if (status >= 400 && status < 600) evidence.status ??= status;
  }

  function visit(value: unknown, depth: number): void {
    if (depth > MAX_DEPTH || ++visited > MAX_VALUES) return;
    if (typeof value === "string") {
      // Gateways and SDKs put the provider's JSON after words of their own.
      const start = value.search(/\[\s*\{\s*"|\{\s*"/);
      const nested = start < 0 ? undefined : parseJson(value.slice(start));
      const words = (nested ? value.slice(0, start).replace(/data: *$/, "") : value)
        .trim()
        .slice(0, MAX_MESSAGE_CHARS);
      noteStatus(/^(?:error code: |http )?([45]\d\d)\b(?! tokens)/i.exec(words)?.[1]);
      visit(nested, depth + 1);
      if (words && !evidence.messages.includes(words)) evidence.messages.push(words);
    } else if (Array.isArray(value)) {
      for (const item of value.slice(0, MAX_VALUES)) visit(item, depth + 1);
    } else if (isRecord(value) && value.lastError) {
      // The AI SDK's RetryError also lists the earlier failures, which no longer matter.
      visit(value.lastError, depth + 1);
    } else if (isRecord(value)) {
      for (const field of STATUS_FIELDS) noteStatus(value[field]);
      if (isRecord(value.$metadata)) noteStatus(value.$metadata.httpStatusCode);
      for (const field of CODE_FIELDS) {
        const code = value[field];
        if (typeof code === "string") evidence.codes.push(code.slice(0, 100));
      }
      if (typeof value.n_ctx === "number") evidence.sizes.limit = value.n_ctx;
      if (typeof value.n_prompt_tokens === "number")
        evidence.sizes.requested = value.n_prompt_tokens;
      for (const field of MESSAGE_FIELDS) if (value[field]) visit(value[field], depth + 1);
    }
  }

  visit(failure, 0);
  return evidence;
}

/**
 * One spelling for the rules to read: lower-case words, plain numbers, no ids or links, and
 * `outputcap` for every name of the request's limit on output.
 */
export function normalize(text: string): string {
  return text
    .replace(/https?:\/\/\S+|\b[0-9a-f]{8}-[0-9a-f-]{27}\b|\b\d{4}-\d\d-\d\d\b/gi, " ")
    .replace(/\(?\b(?:request|trace)[ _]?id\W{1,4}[\w-]+\)?/gi, " ")
    .replace(/&gt;|\\u003e/g, ">")
    .replace(/&lt;|\\u003c/g, "<")
    .replace(/\\n/g, " ")
    .replace(/[`'"’\\*]/g, "")
    .replace(
      /\bmax_?(?:new_?|output_?|completion_?|gen_?)?(?:tokens(?:_to_sample)?|gen_len)\b/gi,
      "outputcap",
    )
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/(?<=\d)[,_](?=\d{3}\b)/g, "")
    .replace(/[_\s]+/g, " ");
}
