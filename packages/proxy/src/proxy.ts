import { ContextTooSmallError } from "@windrow/compaction";
import { FormatError } from "@windrow/messages";
import { LRUCache } from "lru-cache";
import { findApi, findModel, readMessages, whyLeftAlone, type Api } from "./apis.js";
import type { Call, Outgoing } from "./call.js";
import {
  createLiveConversations,
  readLastRequest,
  type Conversation,
  type LastRequest,
} from "./conversations.js";
import { exchange, relay } from "./exchange.js";
import { findScope } from "./identity.js";
import { dig } from "./json.js";
import { findClosest, readJsonBody } from "./json-body.js";
import { createMetrics } from "./metrics.js";
import { checkOptions, type ProxyOptions } from "./options.js";
import { refuse } from "./refusal.js";
import { readBody } from "./request-body.js";
import { shareState } from "./shared-state.js";
import { createStates } from "./states.js";
import { startTurn, type Context } from "./turn.js";
import { headersForUpstream, upstreamUrl } from "./upstream.js";

export interface WindrowProxy {
  /** Answers one request. It never rejects. */
  fetch: (request: Request) => Promise<Response>;
  /** The conversations in memory, the newest first. */
  conversations: () => Conversation[];
  /** This is conversation text, of any credential. Guard whatever shows it. */
  lastRequest: (id: string) => LastRequest | undefined;
}

export function createProxy(options: ProxyOptions): WindrowProxy {
  const settings = checkOptions(options);
  const { onEvent, store, memoryBytes } = settings;
  const metrics = createMetrics();
  const shared =
    store &&
    shareState(store, (error) => {
      metrics.add("store_errors");
      onEvent({
        type: "store-error",
        reason: error instanceof Error ? error.message || nameCause(error) : "unknown",
      });
    });
  const live = createLiveConversations(Math.ceil(memoryBytes / 2));
  const findPlace = createStates(Math.ceil(memoryBytes / 2), shared);
  const context: Context = {
    settings,
    metrics,
    live,
    findPlace,
    lessons: new LRUCache({ max: 1024 }),
  };

  function answerOwn(path: string): Response {
    if (path === "/windrow/health") return new Response("ok\n");
    if (path !== "/windrow/metrics") return refuse(404, "not_found", "there is no such page.");
    const headers = { "content-type": "text/plain; version=0.0.4; charset=utf-8" };
    return new Response(metrics.render(live.size), { headers });
  }

  function turnAway(status: number, code: string, reason: string): Response {
    metrics.addRequest("refused");
    onEvent({ type: "refused", reason });
    return refuse(status, code, reason);
  }

  function markSkipped(response: Response, reason: string): Response {
    metrics.addRequest("skipped");
    onEvent({ type: "skipped", reason });
    response.headers.set("x-windrow-skipped", reason.replace(/[^ -~]/g, "?").slice(0, 500));
    return response;
  }

  function forward(request: Request, url: URL, init: RequestInit): Promise<Response> {
    const { method, signal } = request;
    const all = { method, signal, redirect: "manual" as const, duplex: "half", ...init };
    return settings.fetch(upstreamUrl(settings.upstream, url), all);
  }

  async function converse(request: Request, url: URL, api: Api): Promise<Response> {
    const body = await readBody(request, settings.maxBodyBytes);
    if (!body) {
      const limit = settings.maxBodyBytes.toLocaleString("en-US");
      return turnAway(413, "body_too_large", `this proxy takes a body of at most ${limit} bytes.`);
    }
    const headers = headersForUpstream(request);
    headers.delete("content-length");
    const hangUp = new AbortController();
    const abort = (): void => hangUp.abort();
    request.signal.throwIfAborted();
    request.signal.addEventListener("abort", abort);
    const send = ({
      url: to = url,
      signal = hangUp.signal,
      ...changes
    }: Outgoing = {}): Promise<Response> =>
      forward(request, to, { headers, body: body.bytes, ...changes, signal });
    const skip = async (reason: string): Promise<Response> =>
      markSkipped(relay(await send()), reason);

    const { unpacked } = body;
    if (!unpacked) return skip("The body could not be unpacked. Send it plain, or as gzip.");
    const scope = await findScope(headers, url);
    const earlier = [...live.values()].flatMap((each) =>
      each.scope === scope.name ? [each.json] : [],
    );
    const json = readJsonBody(unpacked, findClosest(unpacked, earlier));
    if (typeof json === "string") return skip(json);
    const hindrance = whyLeftAlone(json.fields);
    if (hindrance) return skip(hindrance);
    const messages = readMessages(api, json.fields);
    if (!messages) return skip(`The body has no list named "${api.field}".`);

    const model = findModel(json.fields, url);
    const call: Call = {
      api,
      url,
      model,
      scope,
      json,
      messages,
      headers,
      send,
      signal: hangUp.signal,
    };
    const turn = await startTurn(call, context).catch(explain);
    if (typeof turn === "string") return skip(turn);
    const { response, isChanged, failure } = await exchange(call, turn, abort);
    if (failure) return markSkipped(response, explain(failure.error));
    metrics.addRequest(isChanged ? "shortened" : "fitted");
    const { sent, saved } = turn.tokens();
    if (isChanged) response.headers.set("x-windrow-tokens", `sent=${sent}, saved=${saved}`);
    return response;
  }

  async function answer(request: Request): Promise<Response> {
    const url = new URL(request.url);
    if (/^\/windrow(?:\/|$)/.test(url.pathname)) return answerOwn(url.pathname);
    if (request.headers.get("upgrade")?.toLowerCase() === "websocket") {
      return turnAway(426, "no_websocket", "this proxy does not carry WebSockets. Use HTTP.");
    }
    const api = findApi(request.method, url);
    if (api) return converse(request, url, api);
    metrics.addRequest("passed");
    const init = { headers: headersForUpstream(request), body: request.body };
    return relay(await forward(request, url, init));
  }

  return {
    fetch: (request) =>
      answer(request).catch((error: unknown) => {
        if (request.signal.aborted) return refuse(499, "cancelled", "the client hung up.");
        const reason = `no answer came from ${settings.upstream.origin} (${nameCause(error)}).`;
        metrics.add("upstream_errors");
        onEvent({ type: "upstream-error", reason });
        return refuse(502, "upstream_unreachable", reason);
      }),
    conversations: () => [...live.values()].map(({ figures }) => ({ ...figures })),
    lastRequest(id) {
      const conversation = live.peek(id);
      return conversation && readLastRequest(conversation);
    },
  };
}

/** Windrow's own errors quote no conversation text. Any other might, so it is only named. */
function explain(error: unknown): string {
  const isOwn = FormatError.isInstance(error) || ContextTooSmallError.isInstance(error);
  return isOwn ? error.message : `Compaction failed (${nameCause(error)}).`;
}

function nameCause(error: unknown): string {
  const names = [dig(error, "cause", "code"), dig(error, "code"), dig(error, "name")];
  return names.find((name) => typeof name === "string") ?? "unknown";
}
