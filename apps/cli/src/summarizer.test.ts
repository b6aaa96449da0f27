import { startStrictServer } from "@windrow/strict-server";
import { expect, it, onTestFinished } from "vitest";
import { progressBar } from "./summarizer.js";
import { SAMPLE, windrow } from "./test-support/run.js";

const KEY = "sk-test-0123456789abcdef";

async function compactWith(reply, model, ...flags) {
  const server = await startStrictServer({ contextWindow: 3000, reply });
  onTestFinished(() => server.close());
  const args = [
    "compact",
    SAMPLE,
    "--max-tokens",
    "4k",
    "--model",
    model,
    "--base-url",
    `${server.url}/v1`,
  ];
  const env = { OPENAI_API_KEY: KEY, ANTHROPIC_API_KEY: KEY };
  return { server, ...(await windrow([...args, ...flags], { env })) };
}

it.each(["openai/scripted", "anthropic/scripted"])(
  "adds the summary of %s, within its window",
  async (model) => {
    const { server, status, stdout, stderr } = await compactWith(
      () => "Rounding was the cause.",
      model,
      "--context-window",
      "3k",
    );
    expect(status).toBe(0);
    expect(stdout).toContain("Rounding was the cause.");
    expect(stderr).toContain(`a summary by ${model}, from ${server.counts.requests} calls`);
    expect(server.counts).toMatchObject({ rejections: 0, overflows: 0 });
    expect(JSON.stringify(server.requests[0].headers)).toContain(KEY);
  },
);

it("goes on without a summary when the model fails, and never shows the key", async () => {
  const refuse = () => ({
    fault: "raw",
    status: 401,
    body: JSON.stringify({ error: { message: `Bad key ${KEY}` } }),
  });
  const { status, stdout, stderr } = await compactWith(
    refuse,
    "openai/scripted",
    "--context-window",
    "3k",
    "--recap",
  );
  expect(status).toBe(0);
  expect(stdout).toMatch(/^<windrow-recap/);
  expect(stderr).toMatch(/warning: The recap has no summary.*Bad key/);
  expect(stdout + stderr).not.toContain(KEY);
});

it.each([
  ["openai/scripted", "--context-window"],
  ["nowhere/model", "no provider"],
])("refuses %s before it calls anything", async (model, cause) => {
  const { server, status, stderr } = await compactWith(() => "", model);
  expect([status, server.counts.requests]).toEqual([2, 0]);
  expect(stderr).toContain(cause);
});

it("draws progress", () => {
  expect(progressBar({ done: 1, total: 3 })).toBe(
    `Summarising  ${"█".repeat(10)}${"·".repeat(20)}  1 of 3`,
  );
});
