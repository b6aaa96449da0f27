import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";

const EXAMPLE = fileURLToPath(new URL("../../example/bin/example.js", import.meta.url));

function example(args, input = "") {
  // The test's task has built it all, and other tests are reading those files.
  const env = { ...process.env, NO_COLOR: "1", WINDROW_BUILT: "1" };
  const running = promisify(execFile)(process.execPath, [EXAMPLE, "--temporal", ...args], { env });
  running.child.stdin.end(input);
  return running;
}

test("the demonstration holds on PostgreSQL and Temporal", async () => {
  const { stdout } = await example([]);
  expect(stdout.match(/✓/g)).toHaveLength(4);
  expect(stdout).toContain("is in PostgreSQL");
});

test("a chat compacts, and goes on after a refusal", async () => {
  const server = createServer(async (request, response) => {
    const { messages } = JSON.parse(Buffer.concat(await request.toArray()));
    if (messages.at(-1).content === "Refuse") return response.writeHead(401).end("Wrong key");
    const choice = { index: 0, delta: { content: "Heard." }, finish_reason: "stop" };
    response.setHeader("content-type", "text/event-stream");
    response.end(`data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  const args = ["--model", "llamacpp/local", "--base-url", url, "--context-window", "8000"];
  const { stdout, stderr } = await example(args, "/compact\nHello\n/compact\nRefuse\nAgain\n");
  expect(stdout).toMatch(/nothing to compact[^]*Heard\.[^]*compaction: [^]*Heard\./);
  expect(stderr).toContain("Wrong key");
});
