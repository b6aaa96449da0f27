import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { memoryStore } from "@windrow/agent-runtime";
import { expect, onTestFinished, test, vi } from "vitest";
import { createExampleAgent } from "./agent.js";
import { demonstrate } from "./demo.js";
import { demoModel } from "./script.js";
import { readOnlyTools } from "./tools.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

function temp() {
  const folder = mkdtempSync(join(tmpdir(), "windrow-example-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

function example(args, input = "") {
  return new Promise((resolve) => {
    const options = { env: { NO_COLOR: "1" } };
    const done = (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr });
    execFile(process.execPath, [here("../bin/example.js"), ...args], options, done).stdin.end(
      input,
    );
  });
}

test("with no arguments it says that it is scripted, overflows, compacts and answers", async () => {
  const { status, stdout, stderr } = await example(["--store", temp()]);
  expect([status, stderr]).toEqual([0, ""]);
  expect(stdout).toMatch(
    /is a script[^]*█[^]*approval: [^]*overflow: [^]*compaction: [^]*recall\([^]*It was line \d+\. Make hay/,
  );
  expect(stdout.match(/✓/g)).toHaveLength(4);
  expect(stdout.split("\n").length).toBeLessThan(60);
});

test.each([
  [
    "the rule",
    "The rule of turn 2",
    (store) => ({
      append: (ref, at, event) =>
        store.append(
          ref,
          at,
          event.type === "checkpoint"
            ? JSON.parse(JSON.stringify(event).replaceAll("One rule: end", ""))
            : event,
        ),
    }),
  ],
  [
    "the detail",
    "recall brought",
    (store) => ({ read: (ref, range) => (range ? store.read(ref, range) : Promise.resolve([])) }),
  ],
])("the demonstration fails where %s is lost", async (_, claim, fault) => {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  const [store, model, folder] = [memoryStore(), demoModel(), here("../../../packages/messages")];
  const agent = await createExampleAgent({
    folder,
    notes: join(temp(), "notes.txt"),
    model,
    summarizer: false,
    store: { ...store, ...fault(store) },
  });
  expect(await demonstrate(agent, model, "c", folder)).toBe(false);
  expect(write.mock.calls.join("").match(/FAILED: .*/g)).toEqual([expect.stringContaining(claim)]);
});

test("with --model it chats, and a later process goes on with the conversation", async () => {
  const server = createServer(async (request, response) => {
    const { messages } = JSON.parse(Buffer.concat(await request.toArray()));
    const delta = { content: `\x1b[2JI see ${messages.length} messages.` };
    response.setHeader("content-type", "text/event-stream");
    response.end(
      `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: "stop" }] })}\n\ndata: [DONE]\n\n`,
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  const args = [
    "--store",
    temp(),
    "--model",
    "llamacpp/local",
    "--base-url",
    url,
    "--context-window",
    "8000",
    "--conversation",
    "c",
  ];
  const first = await example(args, "Hello\n\n/compact\n");
  expect(first).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/I see 2 messages[^]*compaction/),
  });
  expect(first.stdout).not.toContain("\x1b");
  expect((await example(args, "Again\n")).stdout).toContain("I see 4 messages.");
});

test("in a chat, a note is saved only after a yes", async () => {
  const server = createServer(async (request, response) => {
    const { role, content } = JSON.parse(Buffer.concat(await request.toArray())).messages.at(-1);
    const note = { name: "save_note", arguments: JSON.stringify({ text: content }) };
    const delta =
      role === "tool" ? { content } : { tool_calls: [{ index: 0, id: "call_0", function: note }] };
    response.setHeader("content-type", "text/event-stream");
    response.end(
      `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: "stop" }] })}\n\ndata: [DONE]\n\n`,
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const [folder, url] = [temp(), `http://127.0.0.1:${server.address().port}/v1`];
  const args = [
    "--store",
    folder,
    "--model",
    "llamacpp/local",
    "--base-url",
    url,
    "--context-window",
    "8000",
  ];
  const { stdout } = await example(args, "One\nToo short\nTwo\n\nY\n");
  expect(stdout).toMatch(/Allow save_note[^]*refused this call: Too short[^]*Allow[^]*Saved\./);
  expect(readFileSync(join(folder, "notes.txt"), "utf8")).toBe("Two\n");
});

test.each([
  [["nowhere"], /nowhere is not a folder/],
  [[here("../bin")], /too little to fill a window/],
  [["--model", "nobody/x"], /nobody/],
])("%j is explained without a stack", async (args, message) => {
  const { status, stderr } = await example(["--store", temp(), ...args]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test("the tools reach only the folder's own visible files", async () => {
  const outer = temp();
  const folder = join(outer, "code");
  mkdirSync(join(folder, "src"), { recursive: true });
  const files = {
    "../outside": "key",
    ".env": "key",
    ignored: "key",
    ".gitignore": "ignored",
    "src/a.ts": "\ufeffone\r\nKey\r\n",
  };
  for (const [path, text] of Object.entries(files)) writeFileSync(join(folder, path), text);
  symlinkSync(join(outer, "outside"), join(folder, "link"));
  const tools = readOnlyTools(folder);
  const run = (name, input) =>
    tools[name].run(tools[name].input.parse(input), { signal: new AbortController().signal });

  expect(await run("list", {})).toBe("src/a.ts");
  expect(await run("read", { path: "./src/a.ts" })).toBe("src/a.ts has 2 lines.\n1: one\n2: Key");
  expect(await run("search", { text: "key", path: "src/" })).toBe("src/a.ts:2: Key");
  for (const path of ["../outside", join(outer, "outside"), ".env", "ignored", "link"]) {
    await expect(run("read", { path })).rejects.toThrow(/nothing to read/);
  }
});
