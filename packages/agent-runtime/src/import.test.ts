import { anthropic, openaiChat, windrow } from "@windrow/messages";
import { scriptedModel } from "@windrow/model-adapters/testing";
import { expect, test } from "vitest";
import { createAgent } from "./index.js";
import { anyInput, call, prose, resultsIn, textsIn } from "./test-support/helpers.js";

const hello = { role: "user", content: "Hello" };

test("a history that is larger than the window goes on, and recall reaches all of it", async () => {
  const turns = Array.from({ length: 100 }, (_, turn) => [
    { role: "user", content: `Question ${turn}` },
    {
      role: "assistant",
      content: turn === 5 ? `${prose(5, 9)} The gate code is 7316.` : prose(turn, 20),
    },
  ]).flat();
  const model = scriptedModel([call("recall", { query: "gate code" }), "Done."]);
  const agent = createAgent({ model, system: "New prompt.", summarizer: false });
  await agent.import("c", [{ role: "system", content: "Old prompt." }, ...turns], {
    format: openaiChat,
  });
  expect([await agent.next("c"), (await agent.history("c")).length]).toEqual([[], 200]);
  expect((await agent.run("c", "What was it?")).text).toBe("Done.");
  expect(JSON.stringify(model.requests)).not.toContain("Old prompt.");
  expect(resultsIn(model.requests[1]).at(-1).output).toContain("7316");
});

test("a last call with no result is answered, not run", async () => {
  const model = scriptedModel(["Checked."]);
  const agent = createAgent({
    model,
    tools: { pay: { input: anyInput, run: () => "Paid twice" } },
  });
  const open = {
    role: "assistant",
    content: [{ type: "tool_use", id: "t1", name: "pay", input: {} }],
  };
  await agent.import("c", [hello, open], { format: anthropic });
  expect((await agent.resume("c")).text).toBe("Checked.");
  expect(windrow.check(model.requests[0].messages)).toEqual([]);
  expect(textsIn(model.requests[0]).at(-1)).toContain("outcome is unknown");
});

test("bad messages, and a conversation that has begun, are refused with nothing stored", async () => {
  const agent = createAgent({ model: scriptedModel(["Hi."]) });
  await expect(agent.import("c", [hello])).rejects.toThrow(/messages.0: .*give their format/);
  await expect(agent.import("c", hello)).rejects.toThrow(/must be a list/);
  await agent.run("c", "Hello");
  await expect(agent.import("c", [hello], { format: openaiChat })).rejects.toThrow(/has begun/);
  expect(await agent.history("c")).toHaveLength(2);
});
