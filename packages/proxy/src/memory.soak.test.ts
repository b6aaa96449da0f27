import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { createProxy } from "./index.js";
import { chat, CHAT, toolLoop } from "./test-support/setup.js";

setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc");

async function heldBytes() {
  // A buffer is freed some time after the collection that finds it unused.
  for (let pass = 0; pass < 2; pass++) {
    await new Promise((resolve) => setTimeout(resolve, 100));
    collect();
  }
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

test("10,000 conversations hold no more memory than 5,000", { timeout: 1_800_000 }, async () => {
  let compactions = 0;
  const proxy = createProxy({
    upstream: "http://127.0.0.1:1",
    maxTokens: 1500,
    fetch: async () => Response.json({ choices: [] }),
    onEvent: ({ type }) => (compactions += Number(type === "compaction")),
  });
  const held = [];
  for (let count = 1; count <= 10_000; count++) {
    const body = JSON.stringify(chat(toolLoop(16, `Task ${count}`)));
    const headers = { authorization: `Bearer key-${count}` };
    const request = new Request(`http://localhost${CHAT}`, { method: "POST", headers, body });
    await (await proxy.fetch(request)).text();
    if (count % 5000 === 0) held.push(await heldBytes());
  }
  expect(compactions).toBe(10_000);
  expect(held[1] / held[0]).toBeLessThan(1.03);
});
