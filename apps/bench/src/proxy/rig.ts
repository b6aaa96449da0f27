import { fork } from "node:child_process";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

export const KINDS = ["bare", "rewriting", "windrow"] as const;
export type Kind = (typeof KINDS)[number];

interface Reading {
  cpuMs: number;
  held: number;
  rss: number;
  compactions: number;
}

export interface Rig {
  post: (body: object) => Promise<Response>;
  read: (order?: "collect") => Promise<Reading>;
  stop: () => void;
}

/** A proxy of this kind in front of an upstream that only calls `answer`. */
export async function startRig(
  kind: Kind,
  maxTokens: number,
  answer: (response: ServerResponse) => void = answerBriefly,
): Promise<Rig> {
  const upstream = createServer((request, response) =>
    request.resume().on("end", () => answer(response)),
  );
  await once(upstream.listen(0, "127.0.0.1"), "listening");
  const args = [
    kind,
    `http://127.0.0.1:${(upstream.address() as AddressInfo).port}`,
    String(maxTokens),
  ];
  const child = fork(new URL("contender.js", import.meta.url), args, {
    execArgv: [...process.execArgv, "--expose-gc"],
  });
  const [url] = (await once(child, "message")) as [string];
  return {
    async post(body) {
      const init = {
        method: "POST",
        headers: { authorization: "Bearer dummy" },
        body: JSON.stringify(body),
      };
      const response = await fetch(`${url}/v1/chat/completions`, init);
      if (!response.ok) throw new Error(`${kind} answered ${response.status}`);
      return response;
    },
    async read(order) {
      child.send(order ?? "read");
      return ((await once(child, "message")) as [Reading])[0];
    },
    stop() {
      child.disconnect();
      upstream.close().closeAllConnections();
    },
  };
}

function answerBriefly(response: ServerResponse): void {
  response.setHeader("content-type", "application/json");
  response.end('{"choices":[{"message":{"role":"assistant","content":"OK"}}]}');
}
