import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { baseUrls } from "../proxy/child.js";
import { longChat, postChat, startProxy, startStrict } from "../proxy/test-support/setup.js";
import { scratch, windrow } from "../test-support/run.js";

test("it logs a compaction without key or text, drains on SIGTERM, and resumes from its folder", async () => {
  let release = () => {};
  const upstream = await startStrict({
    reply: ({ index }) => (index === 0 ? new Promise((resolve) => (release = resolve)) : "OK"),
  });
  const flags = ["--max-tokens", "2k", "--state", join(scratch(), "state")];
  const first = await startProxy(upstream, flags);
  const answer = postChat(first.url, longChat(30), { key: "sk-private", model: "m\u001b[2J" });
  await vi.waitFor(() => expect(upstream.requests).toHaveLength(1), 60_000);
  const stopped = first.stop();
  await vi.waitFor(() => expect(fetch(`${first.url}/windrow/health`)).rejects.toThrow(), 60_000);
  release("Still here.");

  expect(await (await answer).text()).toContain("Still here.");
  const { status, stderr } = await stopped;
  expect(status).toBe(0);
  expect(stderr).toMatch(
    /^[\d:]{8} {2}\w{12} m\\u001b\[2J {2}compacted [\d,]+ → [\d,]+ tokens, \d+ messages folded.*\n$/,
  );
  expect(stderr).not.toMatch(/sk-private|garden/);

  const second = await startProxy(upstream, flags);
  await postChat(second.url, longChat(31), { key: "sk-private", model: "m\u001b[2J" });
  expect(await second.stop()).toEqual({ status: 0, stderr: "" });
  expect(upstream.requests[1].text.startsWith(upstream.requests[0].text)).toBe(true);
});

test("a SIGTERM in the middle of writing a state lets the write finish", async () => {
  const signalOnRename = `import fs from "node:fs";
    const { rename } = fs;
    fs.rename = (...args) => {
      fs.rename = rename;
      process.kill(process.pid, "SIGTERM");
      setTimeout(rename, 100, ...args);
    };`;
  const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(signalOnRename)}`;
  const state = join(scratch(), "state");
  const flags = ["--max-tokens", "2k", "--state", state];
  const proxy = await startProxy(await startStrict(), flags, { NODE_OPTIONS });
  expect((await postChat(proxy.url, longChat(30))).status).toBe(200);
  expect((await proxy.ended).status).toBe(0);
  expect(readdirSync(state)).toContainEqual(expect.stringMatching(/\.windrow-state$/));
});

test("a second signal ends it without waiting for a reply", async () => {
  const upstream = await startStrict({ reply: () => new Promise(() => {}) });
  const proxy = await startProxy(upstream);
  const answer = postChat(proxy.url, longChat(1)).catch(() => "cut off");
  await vi.waitFor(() => expect(upstream.requests).toHaveLength(1), 60_000);
  void proxy.stop();
  await vi.waitFor(() => expect(fetch(`${proxy.url}/windrow/health`)).rejects.toThrow(), 60_000);
  expect((await proxy.stop()).status).toBeNull();
  expect(await answer).toBe("cut off");
});

test("it runs a command behind the proxy, and exits as that does", async () => {
  const upstream = await startStrict();
  const script = `fetch(process.env.OPENAI_BASE_URL + "/chat/completions", {
    method: "POST", body: '{"model":"m","messages":[{"role":"user","content":"Hi"}]}',
  }).then((response) => { console.log(response.status); process.exit(7) })`;
  const result = await windrow([
    "proxy",
    "--upstream",
    upstream.url,
    "--",
    process.execPath,
    "-e",
    script,
  ]);
  expect(result).toMatchObject({ status: 7, stdout: "200\n" });
  expect(upstream.requests[0].path).toBe("/v1/chat/completions");
});

test("a command's other providers are not sent to a known provider", () => {
  const variables = (upstream) => baseUrls("http://proxy", new URL(upstream));
  expect(variables("https://api.anthropic.com")).toEqual({ ANTHROPIC_BASE_URL: "http://proxy" });
  expect(variables("https://api.openai.com/v1")).not.toHaveProperty("ANTHROPIC_BASE_URL");
  expect(variables("http://localhost:11434")).toMatchObject({
    OPENAI_BASE_URL: "http://proxy/v1",
    OLLAMA_HOST: "http://proxy",
  });
});

test("the page is for this machine alone, unless it has a token", async () => {
  const upstream = await startStrict();
  const [open, exposed, guarded] = await Promise.all([
    startProxy(upstream),
    startProxy(upstream, ["--allow-host", "llm.test"]),
    startProxy(upstream, ["--allow-host", "llm.test"], { WINDROW_PAGE_TOKEN: "t0ken" }),
  ]);
  const status = async ({ url }, path, headers) =>
    (await fetch(`${url}/windrow/${path}`, { headers })).status;

  expect(await status(open, "")).toBe(200);
  expect(await status(open, "", { "x-forwarded-for": "192.0.2.1" })).toBe(404);
  expect(await status(exposed, "")).toBe(404);
  expect(exposed.printed).not.toContain("/windrow/");
  expect(await status(guarded, "conversations/0a")).toBe(401);
  expect(await status(guarded, "", { authorization: "Bearer wrong" })).toBe(401);
  expect(await status(guarded, "", { authorization: "Bearer t0ken" })).toBe(200);
  expect([await status(exposed, "health"), await status(exposed, "metrics")]).toEqual([200, 200]);
});

test("a wrong call gets one line that names the cause", async () => {
  const { url } = await startStrict();
  const calls = [
    [[], "--upstream"],
    [["--upstream", "localhost:8080"], "--upstream must be a URL"],
    [["--upstream", url, "--port", new URL(url).port], "the proxy's own address"],
    [["--upstream", url, "--port", new URL((await startStrict()).url).port], "it is in use"],
    [["--upstream", url, "--state", "postgres://u:hunter2@localhost"], "--state must be a folder"],
    [["--upstream", url, "--", "windrow-no-such-program"], "there is no such program"],
  ];
  for (const [args, cause] of calls) {
    const { status, stderr } = await windrow(["proxy", ...args]);
    expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
    expect(stderr).not.toMatch(/hunter2|\n +at /);
  }
});
