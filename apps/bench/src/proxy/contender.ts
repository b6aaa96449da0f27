// One proxy in a process of its own, so that its CPU time and memory are its alone.
import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";

const [kind, upstream = "", maxTokens] = process.argv.slice(2);

/** The least that a proxy which looks at a request can do: `node:http` and `JSON.parse`. */
async function startBare(): Promise<string> {
  const server = createServer((incoming, outgoing) => {
    const chunks: Buffer[] = [];
    incoming.on("data", (chunk: Buffer) => chunks.push(chunk));
    incoming.on("end", () => {
      const bytes = Buffer.concat(chunks);
      const parsed: unknown = JSON.parse(bytes.toString());
      const body = kind === "rewriting" ? JSON.stringify(parsed) : bytes;
      const { method, headers, url } = incoming;
      request(upstream + url, { method, headers }, (reply) => {
        outgoing.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
        reply.pipe(outgoing);
      }).end(body);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

let compactions = 0;

async function startWindrow(): Promise<string> {
  const { createProxy } = await import("@windrow/proxy");
  const { nodeFetch, serve } = await import("@windrow/proxy/node");
  const proxy = createProxy({
    upstream,
    maxTokens: Number(maxTokens),
    fetch: nodeFetch(),
    onEvent(event) {
      if (event.type === "compaction") compactions++;
      if (event.type === "skipped") throw new Error(event.reason);
    },
  });
  return (await serve(proxy.fetch)).url;
}

process.on("disconnect", () => process.exit());
process.on("message", (order) => {
  if (order === "collect") globalThis.gc?.();
  const { user, system } = process.cpuUsage();
  const { heapUsed, external, rss } = process.memoryUsage();
  process.send?.({ cpuMs: (user + system) / 1000, held: heapUsed + external, rss, compactions });
});
process.send?.(await (kind === "windrow" ? startWindrow() : startBare()));
