import { createHash, timingSafeEqual } from "node:crypto";
import type { ProxyOptions, WindrowProxy } from "@windrow/proxy";
import { isExpected } from "../errors.js";
import { renderOverview } from "./overview.js";

export interface PageOptions {
  isOn: boolean;
  token: string | undefined;
  count: ProxyOptions["count"];
  upstream: string;
}

const PAGE = /^\/windrow(?:\/(?:conversations\/([0-9a-f]+))?)?$/;
/** With one of these, a request on loopback has come from further away. */
const RELAYED = ["forwarded", "x-forwarded-for", "x-real-ip", "via"];
const PRIVATE = {
  "cache-control": "no-store",
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
  "referrer-policy": "no-referrer",
};

/** The proxy's handler, with the pages under `/windrow/` in front of it. */
export function withPages(proxy: WindrowProxy, options: PageOptions): WindrowProxy["fetch"] {
  const { isOn, token, count, upstream } = options;

  async function inspect(id: string): Promise<Response> {
    const conversation = proxy.conversations().find((each) => each.id === id);
    const request = proxy.lastRequest(id);
    if (!conversation || !request) return say(404, "This conversation is no longer in memory.");
    const { renderInspection } = await import("../inspect/index.js");
    const { model, maxTokens } = conversation;
    const input = { ...request, name: `${model} · ${id}`, count };
    // A conversation that cannot fit is the one that most needs a look.
    const page = await renderInspection({ ...input, maxTokens }).catch((error: unknown) => {
      if (!isExpected(error)) throw error;
      return renderInspection(input);
    });
    return show(page);
  }

  return async (request) => {
    const match = PAGE.exec(new URL(request.url).pathname);
    if (!match) return proxy.fetch(request);
    const [path, id] = match;
    if (!isOn || (token === undefined && RELAYED.some((name) => request.headers.has(name)))) {
      return say(404, "This page shows conversation text, so it is off. See --page-token.");
    }
    if (token !== undefined && !holdsToken(request, token)) {
      const challenge = { "www-authenticate": 'Basic realm="Windrow", charset="UTF-8"' };
      return say(401, "Give the page's token as the password, with any user name.", challenge);
    }
    if (path === "/windrow") return say(308, "See /windrow/.", { location: "windrow/" });
    return id === undefined ? show(renderOverview(proxy.conversations(), upstream)) : inspect(id);
  };
}

function holdsToken(request: Request, token: string): boolean {
  const [, scheme = "", value = ""] =
    /^(\w+) (.+)$/.exec(request.headers.get("authorization") ?? "") ?? [];
  const isBasic = scheme.toLowerCase() === "basic";
  const given = isBasic
    ? Buffer.from(value, "base64")
        .toString()
        .replace(/^[^:]*:/, "")
    : value;
  const hash = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(hash(given), hash(token));
}

function say(status: number, text: string, headers: Record<string, string> = {}): Response {
  return new Response(`${text}\n`, { status, headers: { ...PRIVATE, ...headers } });
}

function show(html: string): Response {
  return new Response(html, {
    headers: { ...PRIVATE, "content-type": "text/html; charset=utf-8" },
  });
}
