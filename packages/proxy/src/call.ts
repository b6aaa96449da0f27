import { fitThinking, type RequestPatch } from "@windrow/messages";
import type { Api } from "./apis.js";
import type { Scope } from "./identity.js";
import type { Fields } from "./json.js";
import { writeJsonBody, type JsonBody } from "./json-body.js";

/** A conversation request that the proxy could read. It holds the key, so it is never kept. */
export interface Call {
  api: Api;
  url: URL;
  model: string;
  scope: Scope;
  json: JsonBody;
  messages: unknown[];
  headers: Headers;
  /** Sends it to the upstream, with these things changed. */
  send: (changes?: Outgoing) => Promise<Response>;
  signal: AbortSignal;
}

export interface Outgoing {
  url?: URL;
  headers?: Headers;
  body?: Uint8Array<ArrayBuffer>;
  signal?: AbortSignal | undefined;
}

/** Only Anthropic's own API takes the header and the field that keep old thinking valid. */
export const canPatch = ({ format }: Api): boolean => format.name === "anthropic";

/** The headers and body of `call`, with `fields` as its body's. */
export function rewrite(call: Call, fields: Fields): Outgoing & { headers: Headers } {
  const headers = new Headers(call.headers);
  for (const name of ["content-encoding", "content-digest"]) headers.delete(name);
  // The upstream would refuse a second body under one key, or answer it as it did the first.
  headers.delete("idempotency-key");
  return { headers, body: writeJsonBody(call.json, fields) };
}

/** `call` with other messages, and with what they need in order to be valid. */
export function withMessages(
  call: Call,
  result: { messages: readonly unknown[]; requestPatch?: RequestPatch | undefined },
  otherFields: Fields = {},
): Outgoing & { headers: Headers } {
  const { api, model, json } = call;
  const settings = { model, thinking: json.fields.thinking, canPatch: canPatch(api) };
  const { messages, requestPatch } = fitThinking(api.format, result, settings);
  const fields = { ...json.fields, ...otherFields, ...requestPatch?.body, [api.field]: messages };
  const outgoing = rewrite(call, fields);
  for (const [name, value] of Object.entries(requestPatch?.headers ?? {})) {
    const own = outgoing.headers.get(name);
    if (!own?.includes(value)) outgoing.headers.set(name, own ? `${own},${value}` : value);
  }
  return outgoing;
}
