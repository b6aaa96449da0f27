import { classifyError } from "./classify.js";
import { gatherEvidence } from "./evidence.js";
import { ModelError, type ModelErrorDetails } from "./model-error.js";

const MAX_QUOTE_CHARS = 600;
/** For keys that we were not told of, such as one inside an AI SDK provider. */
const KEY_SHAPED = /\b(?:(?:sk|gsk|xai)[-_]|AIza)[\w-]{16,}/g;

export interface Origin {
  /** Who failed, as the error's message should name them. */
  name: string;
  /** Servers and runtimes quote credentials back in their errors. */
  secrets: readonly string[];
}

/** The `ModelError` for anything that `classifyError` takes. */
export function toModelError(
  failure: unknown,
  origin: Origin,
  details: Partial<ModelErrorDetails> = {},
): ModelError {
  const { status, messages } = gatherEvidence(failure);
  const said = quote(messages.map(pageTitle).join(": "), origin);
  const heading = status ? `${origin.name} answered ${status}` : `${origin.name} failed`;
  return new ModelError(said ? `${heading}: ${said}` : heading, {
    ...classifyError(failure),
    status,
    ...details,
    retryAfterMs: details.retryAfterMs ?? delayIn(messages.join(" ")),
  });
}

/** Gemini, and any error inside a stream, has no header to say it in. */
function delayIn(message: string): number | undefined {
  const [, amount, unit] =
    /(?:retry|try again) (?:in|after) (\d+(?:\.\d+)?) ?(ms|s|seconds?)\b/i.exec(message) ?? [];
  return amount ? Math.ceil(Number(amount) * (unit === "ms" ? 1 : 1000)) : undefined;
}

/** A server's text, made fit for a log or a terminal. */
export function quote(text: string, { secrets }: Origin): string {
  const safe = secrets.reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text);
  const line = safe
    .replace(KEY_SHAPED, "[redacted]")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  return line.length > MAX_QUOTE_CHARS ? `${line.slice(0, MAX_QUOTE_CHARS).toWellFormed()}…` : line;
}

function pageTitle(text: string): string {
  if (!/^<(?:!doctype|html)/i.test(text)) return text;
  const [, title] = /<(?:title|h1)[^>]*>([^<]+)/i.exec(text) ?? [];
  return title ? `an HTML page, "${title.trim()}"` : "an HTML page";
}
