import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { isIPv4, isIPv6, type AddressInfo } from "node:net";
import { refuse } from "../refusal.js";
import { toWebStream } from "./streams.js";

export interface ServeOptions {
  /** Default: 127.0.0.1. */
  host?: string | undefined;
  /** Default: a free one. */
  port?: number | undefined;
  /** Names to accept in the `Host` header on loopback, besides loopback's own. */
  allowedHosts?: readonly string[] | undefined;
}

export interface Server {
  url: string;
  /** Takes no more requests, and waits for those in flight. After `graceMs` it cuts them off. */
  close: (graceMs?: number) => Promise<void>;
}

type Handler = (request: Request) => Promise<Response>;

/** Longer than a load balancer's idle time, so that we never close a socket that it is reusing. */
const KEEP_ALIVE_MS = 95_000;
/** How long a refused upload may go on, so that its sender gets to read the refusal. */
const LINGER_MS = 5000;

export function isLoopback(hostname: string): boolean {
  const name = hostname.toLowerCase();
  return ["localhost", "::1", "[::1]"].includes(name) || (isIPv4(name) && name.startsWith("127."));
}

/** Serves a handler of web requests, such as a proxy's `fetch`, over HTTP. */
export async function serve(handler: Handler, options: ServeOptions = {}): Promise<Server> {
  const { host = "127.0.0.1", port = 0, allowedHosts = [] } = options;
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS });
  await once(server.listen(port, host), "listening");
  const bound = server.address() as AddressInfo;
  const url = `http://${isIPv6(bound.address) ? `[${bound.address}]` : bound.address}:${bound.port}`;
  const allowed = new Set([host, ...allowedHosts].map((name) => name.toLowerCase()));

  /** A web page can point its own name at 127.0.0.1, but it cannot hide that name. */
  function isForeign({ headers }: IncomingMessage): boolean {
    const name = (headers.host ?? "").toLowerCase().replace(/:\d{1,5}$/, "");
    return isLoopback(bound.address) && !isLoopback(name) && !allowed.has(name);
  }

  async function answer(incoming: IncomingMessage, signal: AbortSignal): Promise<Response> {
    if (isForeign(incoming)) {
      return refuse(403, "foreign_host", "the Host header is not a name that this proxy allows.");
    }
    if (!incoming.url?.startsWith("/") || incoming.method === "TRACE") {
      return refuse(400, "bad_request", "use this address as a base URL, not as an HTTP proxy.");
    }
    return handler(toRequest(url, incoming, signal));
  }

  server.on("request", (incoming: IncomingMessage, outgoing: ServerResponse) => {
    const hangUp = new AbortController();
    outgoing.once("close", () => {
      if (!outgoing.writableFinished) hangUp.abort();
      if (!server.listening) server.closeIdleConnections();
    });
    answer(incoming, hangUp.signal)
      .catch(() => refuse(500, "internal_error", "the request could not be handled."))
      .then((response) => {
        if (!server.listening) outgoing.shouldKeepAlive = false;
        return send(response, outgoing, hangUp.signal);
      })
      // A reply that broke off must not look whole.
      .then(
        () => discardRest(incoming),
        () => outgoing.destroy(),
      );
  });

  return {
    url,
    async close(graceMs = 30_000) {
      const timer = setTimeout(() => server.closeAllConnections(), graceMs);
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(timer);
    },
  };
}

function toRequest(origin: string, incoming: IncomingMessage, signal: AbortSignal): Request {
  const { method = "GET", headers: sent } = incoming;
  const headers = Object.entries(sent).map(([name, value]): [string, string] => [
    name,
    String(value),
  ]);
  const hasBody = "transfer-encoding" in sent || Number(sent["content-length"]) > 0;
  const isRead = method === "GET" || method === "HEAD";
  const body = hasBody && !isRead ? toWebStream(incoming, () => {}) : null;
  const init = { method, headers, body, signal, duplex: "half" };
  return new Request(origin + incoming.url, init);
}

async function send(
  response: Response,
  outgoing: ServerResponse,
  signal: AbortSignal,
): Promise<void> {
  outgoing.writeHead(response.status, [...response.headers].flat());
  if (!response.headers.has("content-length")) outgoing.flushHeaders();
  for await (const chunk of response.body ?? []) {
    if (!outgoing.write(chunk)) await once(outgoing, "drain", { signal });
  }
  outgoing.end();
}

function discardRest(incoming: IncomingMessage): void {
  if (incoming.complete) return;
  const timer = setTimeout(() => incoming.socket.destroy(), LINGER_MS).unref();
  incoming.once("end", () => clearTimeout(timer));
  incoming
    .removeAllListeners("readable")
    .on("data", () => {})
    .resume();
}
