import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { startStrictServer } from "@windrow/strict-server";
import { onTestFinished } from "vitest";
import { createProxy } from "../index.js";
import { nodeFetch, serve } from "../node.js";

/** A proxy on a real port, with the events that it has reported. */
export async function startProxy(upstream, options = {}, serveOptions = {}) {
  const events = [];
  const onEvent = (event) => events.push(event);
  const proxy = createProxy({ upstream: upstream.url, fetch: nodeFetch(), onEvent, ...options });
  const server = await serve(proxy.fetch, serveOptions);
  onTestFinished(() => server.close(0));
  const post = (path, body, headers = {}, init = {}) =>
    fetch(server.url + path, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body),
      ...init,
    });
  const ofType = (type) => events.filter((event) => event.type === type);
  return { ...proxy, ...server, events, ofType, post };
}

export async function startStrict(options) {
  const server = await startStrictServer(options);
  onTestFinished(() => server.close());
  return server;
}

/** A server that records each request, and lets `answer` write the reply. */
export async function startRaw(answer = (response) => response.end("{}")) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const bytes = await buffer(request);
    const seen = { method, url, headers, bytes, text: bytes.toString() };
    requests.push(seen);
    await answer(response, seen);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

export const CHAT = "/v1/chat/completions";

export const fileText = (step) =>
  [
    `Step ${step}`,
    ...Array.from(
      { length: 8 },
      (_, line) => `export const value${step}x${line} = ${step * line};`,
    ),
  ].join("\n");

/** An OpenAI chat history of `count` tool steps. */
export function toolLoop(count, task = "Read every file.") {
  const steps = Array.from({ length: count }, (_, step) => {
    const id = `call_${step}`;
    const call = { name: "read", arguments: `{"path":"src/file${step}.ts"}` };
    return [
      { role: "assistant", content: null, tool_calls: [{ id, type: "function", function: call }] },
      { role: "tool", tool_call_id: id, content: fileText(step) },
    ];
  });
  return [{ role: "user", content: task }, ...steps.flat()];
}

export const chat = (messages, fields = {}) => ({ model: "local", messages, ...fields });

/** The share of the strict server's requests that begin with the whole of the one before. */
export function shareExtending(requests) {
  const texts = requests.map(({ steps }) => JSON.stringify(steps).slice(0, -1));
  return (
    texts.slice(1).filter((text, index) => text.startsWith(texts[index])).length /
    (texts.length - 1)
  );
}
