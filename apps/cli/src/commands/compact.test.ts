import { chmodSync, closeSync, linkSync, openSync, readdirSync, readFileSync } from "node:fs";
import { statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { aiSdk, bedrock, ollama } from "@windrow/messages";
import { problemsIn } from "@windrow/strict-server";
import { describe, expect, it } from "vitest";
import { SAMPLE, scratch, windrow } from "../test-support/run.js";

const sample = readFileSync(SAMPLE, "utf8");
const hello = { role: "user", content: "Hello" };
const compact = (input, ...args) =>
  windrow(["compact", "-", "--max-tokens", "4k", ...args], { input });

it("shows what each stage did to the sample, and keeps the user's rule", async () => {
  const { status, stdout, stderr } = await compact(sample);
  expect(status).toBe(0);
  expect(stderr).toMatch(
    /Before .*After .*Clip +−?\d.*Mask +−?\d.*Fold +−\d.*from the user.*exactly in o200k/s,
  );
  expect(problemsIn("openai-chat", JSON.parse(stdout))).toEqual([]);
  expect(stderr).not.toContain("warning");
  expect(stdout).toContain("Don't change the columns of the CSV export");
});

it("changes nothing but the messages of a request body", async () => {
  const body = { model: "m", messages: JSON.parse(sample), temperature: 0 };
  const written = JSON.parse((await compact(body)).stdout);
  expect(written).toEqual({ ...body, messages: expect.any(Array) });
  expect(written.messages.length).toBeLessThan(body.messages.length);
});

it("writes a log's system prompt apart, and warns of a half-written line", async () => {
  const item = { type: "message", ...hello };
  const log = [
    JSON.stringify({ type: "session_meta", payload: { base_instructions: { text: "Be brief." } } }),
    JSON.stringify({ type: "response_item", payload: item }),
    '{"type":"resp',
  ];
  const { stdout, stderr } = await compact(log.join("\n"));
  expect(JSON.parse(stdout)).toEqual({ instructions: "Be brief.", input: [item] });
  expect(stderr).toMatch(/Already fits.*warning: Line 3 is half written/s);
});

it("keeps the digits of a long id, in the conversation that it is told to read", async () => {
  const call = '{"type":"tool_use","id":"a","name":"get","input":{"id":1234567890123456789}}';
  const input = `${JSON.stringify({ messages: [hello] })}\n{"messages":[{"role":"assistant","content":[${call}]}]}`;
  const [unchosen, chosen] = await Promise.all([
    compact(input),
    compact(input, "--conversation", "2"),
  ]);
  expect(unchosen.stderr).toMatch(/holds 2 conversations.*--conversation 1/);
  expect(chosen.stdout).toContain('"id": 1234567890123456789\n');
});

it("warns where the last call still awaits its result", async () => {
  const { stderr } = await compact(JSON.parse(sample).slice(0, -1));
  expect(stderr).toContain("warning: The last call has no result yet.");
});

it("prints the recap of the whole conversation alone", async () => {
  const { stdout } = await windrow(["compact", SAMPLE, "--recap"]);
  expect(stdout).toMatch(/^<windrow-recap.*a cent off.*Don't commit yet.*reconcile -- april/s);
});

describe("--to", () => {
  const tools = [{ type: "function", function: { name: "bash", parameters: { type: "object" } } }];

  it.each(["openai-responses", "anthropic", "gemini", "ai-sdk", "bedrock", "ollama"])(
    "%s fits and is valid as written",
    async (api) => {
      const { stdout, stderr } = await compact(
        { messages: JSON.parse(sample), tools },
        "--to",
        api,
        "--json",
      );
      const [counted] = JSON.parse(
        (await windrow(["count", "--json", "-"], { input: stdout })).stdout,
      ).files;
      expect(counted).toMatchObject({ kind: api, tokens: JSON.parse(stderr).tokensAfter });
      expect(counted.tokens).toBeLessThanOrEqual(4000);
      const body = JSON.parse(stdout);
      // The strict server speaks none of these three.
      const format = { "ai-sdk": aiSdk, bedrock, ollama }[api];
      expect(format ? format.check(body.messages) : problemsIn(api, body)).toEqual([]);
      expect(stdout).toContain("You are a coding agent");
      expect(JSON.stringify(body.tools ?? body.toolConfig)).toContain("bash");
    },
  );

  it("says what the target cannot carry", async () => {
    const thinking = { type: "thinking", thinking: "A greeting.", signature: "c2ln" };
    const messages = [
      hello,
      { role: "assistant", content: [thinking, { type: "text", text: "Hi" }] },
      hello,
    ];
    const system = [{ type: "text", text: "Be brief." }];
    const body = {
      model: "m",
      max_tokens: 9,
      system,
      messages,
      tools: [{ type: "web_search_1", name: "search" }],
    };
    const { stdout, stderr } = await compact(body, "--to", "openai-chat");
    expect(JSON.parse(stdout)).toEqual({
      messages: [
        { role: "system", content: "Be brief." },
        hello,
        { role: "assistant", content: "Hi" },
        hello,
      ],
    });
    expect(stderr).toContain("cannot carry: reasoning (1), the tool search.");
    expect(stderr).toContain("not converted to openai-chat: model, max_tokens.");
  });
});

describe("-o", () => {
  const args = (file, output, limit = "4k") => [
    "compact",
    file,
    "--max-tokens",
    limit,
    "-o",
    output,
  ];

  it("replaces the file only on success, and leaves nothing beside it", async () => {
    const cwd = scratch({ "out.json": "old" });
    const read = () => readFileSync(join(cwd, "out.json"), "utf8");
    const failed = await windrow(args(SAMPLE, "out.json", "10"), { cwd });
    expect([failed.status, read()]).toEqual([1, "old"]);
    expect(failed.stderr).toMatch(/^error: .*session.json: .*cannot fit in 10 tokens.*\n$/);

    expect(await windrow(args(SAMPLE, "out.json"), { cwd })).toMatchObject({
      status: 0,
      stdout: "",
    });
    expect(read()).toBe((await compact(sample)).stdout);
    expect(readdirSync(cwd)).toEqual(["out.json"]);
  });

  it("never overwrites the input, under any name", async () => {
    const cwd = scratch({ "in.json": sample });
    const input = join(cwd, "in.json");
    symlinkSync(input, join(cwd, "soft.json"));
    linkSync(input, join(cwd, "hard.json"));
    for (const output of ["./in.json", "soft.json", "hard.json"]) {
      expect((await windrow(args("in.json", output), { cwd })).status).toBe(2);
    }
    const stdin = openSync(input);
    expect((await windrow(args("-", "in.json"), { cwd, stdio: [stdin] })).status).toBe(2);
    closeSync(stdin);
    expect(readFileSync(input, "utf8")).toBe(sample);
  });

  it.each([0o600, 0o640, 0o604])(
    "gives others no right that an input of mode %i denies",
    async (mode) => {
      const cwd = scratch({ "in.json": sample, "old.json": "old" });
      chmodSync(join(cwd, "in.json"), mode);
      chmodSync(join(cwd, "old.json"), 0o666);
      const modeAfter = async (output) => {
        await windrow(args("in.json", output, "1m"), { cwd });
        return statSync(join(cwd, output)).mode & 0o777;
      };
      expect(await Promise.all(["old.json", "new.json"].map(modeAfter))).toEqual([
        mode,
        mode & ~process.umask(),
      ]);
    },
  );

  it("names a place that it cannot write to", async () => {
    const { status, stderr } = await windrow(args(SAMPLE, "no/out.json"), { cwd: scratch() });
    expect([status, stderr]).toEqual([
      1,
      "error: cannot write no/out.json: no such file or directory\n",
    ]);
  });
});

it.each([
  ["", "standard input: the file is empty"],
  ["Dear diary", "standard input: not a transcript"],
  [[hello, { role: "tool", content: "x" }], "standard input, message at index 1: "],
])("exits 1 with one line for the bad input %j", async (input, message) => {
  const { status, stdout, stderr } = await compact(input);
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(new RegExp(`^error: ${message}.*\n$`));
});
