import { pipeline, Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { EnvHttpProxyAgent, Agent, request } from "undici";
import type { Fetch } from "../upstream.js";
import { isLoopback } from "./serve.js";
import { toWebStream } from "./streams.js";

const UNPACKERS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["x-gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);
const WITHOUT_BODY = new Set([204, 205, 304]);

/**
 * A `fetch` for the proxy on Node. Node's own gives up on a model that is silent for five minutes,
 * adds headers, and ignores `HTTPS_PROXY`. With this one the client decides how long to wait.
 */
export function nodeFetch(): Fetch {
  const patient = { headersTimeout: 0, bodyTimeout: 0 };
  const direct = new Agent(patient);
  let outward: EnvHttpProxyAgent | undefined;

  return async (url, { method = "GET", headers, body, signal }) => {
    const isLocal = isLoopback(new URL(url).hostname);
    const reply = await request(url, {
      dispatcher: isLocal ? direct : (outward ??= new EnvHttpProxyAgent(patient)),
      method,
      headers: [...new Headers(headers)].flat(),
      body: body instanceof ReadableStream ? Readable.from(body) : (body as Uint8Array | null),
      signal,
    });
    const unpacker = UNPACKERS.get(String(reply.headers["content-encoding"]).toLowerCase());
    const hasBody = method !== "HEAD" && !WITHOUT_BODY.has(reply.statusCode);
    const source = hasBody && unpacker ? pipeline(reply.body, unpacker(), () => {}) : reply.body;
    if (!hasBody) await reply.body.dump();
    return new Response(hasBody ? toWebStream(source, () => source.destroy()) : null, {
      status: reply.statusCode,
      headers: Object.entries(reply.headers).flatMap(([name, values = []]) =>
        [values].flat().map((value): [string, string] => [name, value]),
      ),
    });
  };
}
