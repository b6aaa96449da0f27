import { scriptedModel } from "@windrow/model-adapters/testing";
import { expect, test } from "vitest";
import { createAgent, ModelError } from "../index.js";
import { call, define, eventsOf, local, ofType, read } from "../test-support/helpers.js";

/** A model that keeps its own bill. */
function billed(script, options) {
  const model = scriptedModel(script, options);
  const bill = { inputTokens: 0, outputTokens: 0 };
  async function* stream(request) {
    for await (const event of model.stream(request)) {
      for (const key in bill) bill[key] += event.usage?.[key] ?? 0;
      yield event;
    }
  }
  return { ...model, stream, bill };
}
const inputOf = (entries) => entries.reduce((sum, { usage }) => sum + (usage?.inputTokens ?? 0), 0);

test("the result and the log hold all that each model billed", async () => {
  const steps = (count) => Array.from({ length: count }, (_, page) => call("read", { page }));
  const script = [
    call("skill", { name: "scout" }),
    ...steps(25),
    "Scouted.",
    ...steps(25),
    "Done.",
  ];
  const model = billed(script, { id: "large", contextWindow: 4000 });
  const summarizer = billed(() => "Pages were read.", { id: "small" });
  const definitions = { definitions: [define("scout", "context: fork", "Go.")], loadBody: String };
  const agent = createAgent({ model, summarizer, definitions, tools: { read } });
  const events = await eventsOf(agent.run("c", "Go"));
  const { usage, usageByModel } = events.at(-1);

  expect(usageByModel.map(({ source, model }) => `${source} ${model}`).sort()).toEqual([
    "fork large",
    "fork small",
    "model large",
    "summarizer small",
  ]);
  for (const { id, bill } of [model, summarizer]) {
    expect(inputOf(usageByModel.filter(({ model }) => model === id))).toBe(bill.inputTokens);
  }
  expect(usage.outputTokens).toBe(model.bill.outputTokens + summarizer.bill.outputTokens);
  expect(inputOf(ofType(events, "usage"))).toBe(usage.inputTokens);
  expect(inputOf(await agent.store.read(local("c")))).toBe(usage.inputTokens);
  expect(await agent.result("c")).toMatchObject({ usage, usageByModel });
});

test("a reply that was paid for but could not be used is counted", async () => {
  const usage = { inputTokens: 70, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 9 };
  const reply = { message: { role: "assistant", parts: [] }, stopReason: "stop", usage };
  const agent = createAgent({
    model: scriptedModel([new ModelError("Odd", { kind: "invalid_response", reply }), "Fine."]),
  });
  await expect(agent.run("c", "Go")).rejects.toThrow("Odd");
  const resumed = await agent.resume("c");
  expect((await agent.result("c")).usage.inputTokens).toBe(resumed.usage.inputTokens + 70);
});
