import type { Origin } from "../errors/describe.js";
import { ModelConfigError } from "../errors/model-error.js";
import type { ModelOptions } from "../settings.js";

export interface HttpModelOptions extends ModelOptions {
  apiKey?: string | undefined;
  /** Such as `http://localhost:11434/v1`. */
  baseUrl?: string | undefined;
  headers?: Record<string, string> | undefined;
  /** Laid over each request's body: objects merge, and `undefined` removes a field. */
  body?: Record<string, unknown> | undefined;
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
}

export interface Endpoint extends Origin {
  url: string;
  headers: Record<string, string>;
  fetch: NonNullable<HttpModelOptions["fetch"]>;
}

export interface Api {
  baseUrl: string;
  path: string;
  headers(apiKey: string | undefined): Record<string, string>;
}

const CREDENTIAL = /auth|key|token|secret|cookie|sig/i;
/** Shorter values are placeholders such as `ollama`, and hiding them would garble messages. */
const MIN_SECRET_CHARS = 8;

export function parseBaseUrl(baseUrl: string): URL {
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  // The text is not quoted, since it may hold a key.
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new ModelConfigError(
      "invalid_option",
      "The base URL must start with http:// or https://",
    );
  }
  if (url.username || url.password) {
    throw new ModelConfigError("invalid_option", "The base URL must not hold a user or password");
  }
  return url;
}

export function resolveEndpoint(api: Api, options: HttpModelOptions): Endpoint {
  const url = parseBaseUrl(options.baseUrl ?? api.baseUrl);
  const base = url.pathname.replace(/(?<!\/)\/+$/, "");
  // People paste the whole endpoint, and Anthropic's base URL is written with and without /v1.
  const lead = api.path.startsWith("/v1/") ? base.replace(/\/v1$/, "") : base;
  url.pathname = base.endsWith(api.path) ? base : lead + api.path;

  const headers: Record<string, string> = { "content-type": "application/json" };
  const given = { ...api.headers(options.apiKey?.trim() || undefined), ...options.headers };
  for (const [name, value] of Object.entries(given)) {
    // `fetch` would refuse it too, but would quote the value.
    if (/[^\t\x20-\x7e]/.test(value.trim())) {
      throw new ModelConfigError(
        "invalid_option",
        `The value for the ${name} header holds a line break or a character that is not ASCII`,
      );
    }
    headers[name.toLowerCase()] = value.trim();
  }
  const secrets = [...Object.entries(headers), ...url.searchParams]
    .filter(([name]) => CREDENTIAL.test(name))
    .map(([, value]) => value.replace(/^(?:bearer|basic) /i, ""))
    .filter((secret) => secret.length >= MIN_SECRET_CHARS);
  return {
    url: url.href,
    name: url.origin + url.pathname,
    headers,
    secrets,
    fetch: options.fetch ?? ((target, init) => fetch(target, init)),
  };
}

export function bearer(apiKey: string | undefined): Record<string, string> {
  return apiKey ? { authorization: `Bearer ${apiKey}` } : {};
}
