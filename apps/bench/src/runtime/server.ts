// A chat server that does next to nothing: each reply is a few words and one call.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

let step = 0;
const chunk = (fields: object): string =>
  `data: ${JSON.stringify({ id: "c", object: "chat.completion.chunk", created: 1, model: "m", ...fields })}\n\n`;
const delta = (delta: object, finish_reason: string | null = null): string =>
  chunk({ choices: [{ index: 0, delta, finish_reason }] });

const server = createServer((request, response) => {
  let bytes = 0;
  request.on("data", (piece: Buffer) => (bytes += piece.length));
  request.on("end", () => {
    const input = JSON.stringify({ page: ++step });
    const call = {
      index: 0,
      id: `call_${step}`,
      type: "function",
      function: { name: "read", arguments: input },
    };
    const tokens = Math.ceil(bytes / 4);
    const usage = { prompt_tokens: tokens, completion_tokens: 20, total_tokens: tokens + 20 };
    response.setHeader("content-type", "text/event-stream");
    response.end(
      ["I will ", "read ", "the next ", "page."]
        .map((content) => delta({ role: "assistant", content }))
        .join("") +
        delta({ tool_calls: [call] }) +
        delta({}, "tool_calls") +
        chunk({ choices: [], usage }) +
        "data: [DONE]\n\n",
    );
  });
});
server.listen(0, "127.0.0.1", () => console.log((server.address() as AddressInfo).port));
process.stdin.resume().on("end", () => process.exit());
