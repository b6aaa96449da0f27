import { expect, onTestFinished, test } from "vitest";
import { startLlamaServer } from "./llama.js";

test("llama.cpp answers, refuses an overflow and stops", { timeout: 600_000 }, async () => {
  const { url, stop } = await startLlamaServer({ contextWindow: 512 });
  onTestFinished(stop);
  async function chat(content) {
    const body = JSON.stringify({ messages: [{ role: "user", content }], max_tokens: 5 });
    return (await fetch(`${url}/v1/chat/completions`, { method: "POST", body })).json();
  }
  expect((await chat("Hi")).usage.completion_tokens).toBe(5);
  expect((await chat("0".repeat(1000))).error).toMatchObject({
    type: "exceed_context_size_error",
    n_ctx: 512,
  });
  await stop();
  await expect(chat("Hi")).rejects.toThrow();
});
