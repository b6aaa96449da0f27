/** What the proxy needs of `fetch`. Like it, this must unpack a compressed reply. */
export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

/** These describe one connection, and are not passed to the next. */
const HOP_BY_HOP = [
  "connection",
  "keep-alive",
  "proxy-authenticate",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "trailer",
  "transfer-encoding",
  "upgrade",
];
const UNPACKED_BY_FETCH = /^(?:gzip|x-gzip|deflate|br)$/i;

/** Only the path and query come from the request, so it cannot choose another host. */
export function upstreamUrl(upstream: URL, { pathname, search }: URL): string {
  const url = new URL(upstream);
  const base = url.pathname.replace(/\/$/, "");
  // Base URLs are written with and without their version, and clients add it or do not.
  const version = /\/v\d\w*$/.exec(base)?.[0];
  const isRepeated = version !== undefined && pathname.startsWith(`${version}/`);
  url.pathname = base + pathname.slice(isRepeated ? version.length : 0);
  url.search = [url.search.slice(1), search.slice(1)].filter(Boolean).join("&");
  return url.href;
}

function endToEnd(headers: Headers): Headers {
  const named = headers.get("connection")?.toLowerCase().split(",") ?? [];
  const dropped = new Set([...HOP_BY_HOP, ...named.map((name) => name.trim())]);
  return new Headers([...headers].filter(([name]) => !dropped.has(name)));
}

export function headersForUpstream(request: Request): Headers {
  const headers = endToEnd(request.headers);
  headers.delete("host");
  headers.delete("expect");
  // A compressed stream can neither be read for its usage nor be passed on event by event.
  headers.set("accept-encoding", "identity");
  return headers;
}

export function headersForClient(response: Response): Headers {
  const headers = endToEnd(response.headers);
  if (UNPACKED_BY_FETCH.test(headers.get("content-encoding") ?? "")) {
    headers.delete("content-encoding");
    headers.delete("content-length");
  }
  return headers;
}
