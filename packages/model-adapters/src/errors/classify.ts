import { gatherEvidence, normalize } from "./evidence.js";
import { ModelError, type Classification, type ErrorKind } from "./model-error.js";
import { overflowSign, overflowSizes } from "./overflow.js";

/** Waiting cures none of these, though some arrive as a 429. */
const OUT_OF_FUNDS =
  /insufficient (?:user )?(?:quota|balance|credits?|funds)|spend(?:ing)? (?:limit|cap)|credit balance|(?:more|enough|out of|available) credits|billing (?:hard limit|error|not active)|budget (?:has been )?exceeded|api usage limits?|payment required|usage not included|credit limit|key limit exceeded|余额不足/;
const RATE =
  /rate[ -]?limit|throttl|too many requests|resource (?:has been )?exhausted|(?:\bper[ -]|tokens ?\/ ?)(?:sec|min|hour|day)|\b(?:[io]?tpm|rpm|tpd|rpd)\b|please wait before|rate increased|concurren(?:t|cy) (?:request|limit)|限流|频率/;
const ALLOWANCE = /\bquota\b|usage limit|\b(?:daily|weekly|monthly) (?:\w+ )?limit|额度/;

/** Causes that the words give more exactly than the status does. */
const BY_WORDS: [ErrorKind, RegExp][] = [
  [
    "content_filter",
    /content[ -](?:filter|policy|management policy|exists risk)|usage polic|responsible aipolicy|data inspection failed|inappropriate content|safety (?:system|filter)|prohibited content|\bflagged\b/,
  ],
  [
    "auth",
    /(?:invalid|incorrect|missing|expired|no) (?:x-)?api[ -]?key|api[ -]?key (?:is )?(?:invalid|not valid|expired|missing)|authentication|unauthori[sz]ed|unauthenticated|permission (?:denied|error)|access denied/,
  ],
  [
    "overloaded",
    /overloaded|(?:over|at|no) capacity|high demand|server (?:is )?busy|^slow down$|insufficient system resource/m,
  ],
];

/** For an error with no status: one inside a stream, or from a connection that failed. */
const WITHOUT_STATUS: [ErrorKind, RegExp][] = [
  ["invalid_request", /invalid (?:request|argument|param|prompt)|bad request|validation|not found/],
  ["timeout", /timed? ?out|deadline exceeded/],
  [
    "network",
    /\b(?:econn\w+|enotfound|epipe|eai again|terminated)\b|fetch failed|failed to fetch|(?:connection|network) (?:error|reset|closed|lost)|socket|cannot connect/,
  ],
  ["overloaded", /unavailable/],
  ["server", /server (?:had an )?error|\binternal\b|api error|bad gateway/],
];

/**
 * What a failed model call means. Takes `{ status, body }`, with the body as text or parsed JSON, or
 * an error thrown by the OpenAI, Anthropic, AWS or AI SDK. It never throws.
 */
export function classifyError(failure: unknown): Classification {
  if (ModelError.isInstance(failure)) {
    const { kind, limit, requested } = failure;
    return { kind, ...(limit && { limit }), ...(requested && { requested }) };
  }
  const { status, sizes, ...said } = gatherEvidence(failure);
  const messages = said.messages.map(normalize);
  const statements = [...messages, ...said.codes.map(normalize)];
  const kind = kindOf(statements, status);
  if (kind !== "context_overflow") return { kind };
  const stated = messages.map(overflowSizes);
  const best = stated.find((size) => size.limit) ?? stated.find((size) => size.requested);
  return { kind, ...best, ...sizes };
}

/** Whether Anthropic refused thinking from before an edit. It takes what `classifyError` takes. */
export function isStaleThinkingError(failure: unknown): boolean {
  const { messages } = gatherEvidence(failure);
  return messages.some((message) => message.includes("bound to a different conversation"));
}

function kindOf(statements: string[], status: number | undefined): ErrorKind {
  const text = statements.join("\n");
  const signs = statements.map(overflowSign);
  if (status === 402 || OUT_OF_FUNDS.test(text)) return "quota";
  if (RATE.test(text)) return "rate_limit";
  // Gateways pass an overflow on under any status.
  if (signs.includes("certain")) return "context_overflow";
  if (ALLOWANCE.test(text)) return "quota";
  if (status === 429) return /overloaded|capacity/.test(text) ? "overloaded" : "rate_limit";
  if (/(?:try again|retry) (?:in|after) \d/.test(text) && signs.includes("likely"))
    return "rate_limit";
  if (status === 401) return "auth";
  const named = firstMatch(BY_WORDS, text);
  if (named) return named;
  if (status === 403) return "auth";
  if (signs.includes("likely") || (status === 413 && !signs.includes("one-item")))
    return "context_overflow";
  if (status === undefined) return firstMatch(WITHOUT_STATUS, text) ?? "unknown";
  if (status === 408) return "timeout";
  if (status === 503 || status === 529) return "overloaded";
  return status >= 500 || status === 409 ? "server" : "invalid_request";
}

function firstMatch(rules: [ErrorKind, RegExp][], text: string): ErrorKind | undefined {
  return rules.find(([, pattern]) => pattern.test(text))?.[0];
}
