import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { longChat, postChat, startProxy, startStrict } from "./proxy/test-support/setup.js";
import { SAMPLE, scratch, windrow } from "./test-support/run.js";

/** A vocabulary with no merges, in which each byte is a token. */
const BY_BYTES = JSON.stringify({
  model: {
    type: "BPE",
    byte_fallback: true,
    merges: [],
    vocab: Object.fromEntries(
      Array.from({ length: 256 }, (_, id) => [
        `<0x${id.toString(16).toUpperCase().padStart(2, "0")}>`,
        id,
      ]),
    ),
  },
});

it("counts with the file, or with the one in a folder, also after a byte order mark", async () => {
  const cwd = scratch({ "tokenizer.json": `\ufeff${BY_BYTES}\r\n`, "a.txt": "héllo world" });
  for (const path of ["tokenizer.json", "."]) {
    const { stdout } = await windrow(["count", "--json", "--tokenizer", path, "a.txt"], { cwd });
    expect(JSON.parse(stdout)).toMatchObject({ encoding: path, tokens: 12 });
  }
});

it("compacts to a limit in the file's tokens", async () => {
  const cwd = scratch({ "t.json": BY_BYTES });
  const flags = ["--tokenizer", "t.json"];
  const { stderr } = await windrow(
    ["compact", SAMPLE, "--max-tokens", "12k", "-o", "out.json", ...flags],
    { cwd },
  );
  expect(stderr).toContain("Counted with t.json.");
  const { stdout } = await windrow(["count", "--json", "out.json", ...flags], { cwd });
  expect(JSON.parse(stdout).tokens).toBeLessThanOrEqual(12_000);
});

it("proxies to a limit in the file's tokens", async () => {
  const upstream = await startStrict();
  const file = join(scratch({ "t.json": BY_BYTES }), "t.json");
  const proxy = await startProxy(upstream, ["--max-tokens", "4000", "--tokenizer", file]);
  // About 1,500 tokens by the default estimate, and 5,000 bytes.
  await postChat(proxy.url, longChat(10));
  expect(upstream.requests[0].text.length).toBeLessThan(4000);
});

it("inspects in the file's tokens", async () => {
  const cwd = scratch({ "t.json": BY_BYTES });
  const [counted, inspected] = await Promise.all(
    ["count", "inspect"].map(async (command) => {
      const { stdout } = await windrow([command, SAMPLE, "--json", "--tokenizer", "t.json"], {
        cwd,
      });
      return JSON.parse(stdout);
    }),
  );
  expect(inspected).toMatchObject({ encoding: "t.json", tokens: counted.tokens });
});

it("never writes over the file", async () => {
  const cwd = scratch({ "tokenizer.json": BY_BYTES });
  const { stderr } = await windrow(
    ["compact", SAMPLE, "--recap", "--tokenizer", ".", "-o", "tokenizer.json"],
    { cwd },
  );
  expect(stderr).toContain("never overwritten");
  expect(readFileSync(join(cwd, "tokenizer.json"), "utf8")).toBe(BY_BYTES);
});

it.each([
  ["cut.json", BY_BYTES.slice(0, 500), "not valid JSON"],
  ["lfs.json", "version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"],
  ["tokenizer_config.json", '{"bos_token":"<s>"}', "not a tokenizer.json"],
  ["tokenizer.model", "\0", "not a tokenizer.json"],
  ["bert.json", '{"model":{"type":"WordPiece"}}', '"WordPiece" is not supported'],
  ["huge.json", "", "over 100 MB"],
])("refuses %s in one line", async (name, content, cause) => {
  const cwd = scratch({ [name]: content });
  if (name === "huge.json") truncateSync(join(cwd, name), 2e8);
  const { status, stderr } = await windrow(["count", "--tokenizer", name, SAMPLE], { cwd });
  expect(status).toBe(1);
  expect(stderr.split("\n")).toEqual([expect.stringContaining(cause), ""]);
  expect(stderr).toContain(name);
});
