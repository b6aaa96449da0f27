import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createHandler } from "./handler.js";
import { createRecorder, type Recorder, type Records } from "./records.js";
import type { ServedApi, StrictServerOptions } from "./types.js";

const ROUTES: [RegExp, ServedApi][] = [
  [/\/chat\/completions(\?|$)/, "openai-chat"],
  [/\/responses(\?|$)/, "openai-responses"],
  [/\/messages(\?|$)/, "anthropic"],
  [/:(generateContent(\?|$)|streamGenerateContent\?(.*&)?alt=sse)/, "gemini"],
];

export interface StrictServer extends Records, Pick<Recorder, "counts"> {
  /** `http://127.0.0.1:PORT`. Any prefix, such as `/v1`, may stand before an API's path. */
  url: string;
  /** Connections, idle ones included. */
  openSockets: () => number;
  /** Responses that have neither ended nor been abandoned by the client. */
  openResponses: () => number;
  /** Ends every connection. Rejects with the first error that `reply` threw. */
  close: () => Promise<void>;
}

export async function startStrictServer(options: StrictServerOptions = {}): Promise<StrictServer> {
  const recorder = createRecorder(options.keep ?? "all");
  const handle = createHandler(options, recorder);
  const thrown: unknown[] = [];
  let [sockets, responses] = [0, 0];

  // Idle sockets are kept long, so that one never closes just as a busy client reuses it.
  const server = createServer({ keepAliveTimeout: 120_000 }, (message, response) => {
    responses += 1;
    response.once("close", () => (responses -= 1));
    if (options.keepAlive === false) response.setHeader("connection", "close");
    const fail = (status: number, text: string): void => {
      response.writeHead(status, { "content-type": "application/json", "x-should-retry": "false" });
      response.end(JSON.stringify({ error: { message: text } }));
    };

    const api = ROUTES.find(([path]) => path.test(message.url ?? ""))?.[1];
    if (!api || message.method !== "POST")
      return fail(404, `No route: ${message.method} ${message.url}`);
    handle(api, message, response).catch((error: unknown) => {
      thrown.push(error);
      if (response.headersSent) response.destroy();
      else fail(500, `The scripted reply failed: ${String(error)}`);
    });
  });
  server.on("connection", (socket) => {
    sockets += 1;
    socket.once("close", () => (sockets -= 1));
  });
  await once(server.listen(options.port ?? 0, "127.0.0.1"), "listening");

  const { add, ...records } = recorder;
  return {
    ...records,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    openSockets: () => sockets,
    openResponses: () => responses,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
      if (thrown.length) throw thrown[0];
    },
  };
}
