import { windrow } from "@windrow/messages";
import { scriptedModel } from "@windrow/model-adapters/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { createAgent, memoryStore, PENDING, tool } from "./index.js";
import {
  call,
  define,
  driveApart,
  gate,
  prose,
  read,
  resultsIn,
  textsIn,
} from "./test-support/helpers.js";

/** Each `agent()` is a new one on the same store, as in another process. */
function setUp(script, options = {}) {
  const [store, paid, asked] = [memoryStore(), [], []];
  const model = scriptedModel(script, { contextWindow: 4000 });
  const pay = tool({
    input: z.object({ amount: z.number() }),
    repeatable: options.repeatable,
    run: ({ amount }) => (paid.push(amount), options.paying?.() ?? `Paid ${amount}`),
  });
  const approve = (request) => {
    if (request.name !== "pay") return true;
    asked.push(request.id);
    return options.asking?.(request) ?? PENDING;
  };
  const { definitions } = options;
  const agent = () =>
    createAgent({ model, store, tools: { pay, read }, approve, definitions, summarizer: false });
  const outputs = () => resultsIn(model.requests.at(-1)).map(({ output }) => output);
  return { agent, model, paid, asked, outputs };
}
const pay = (amount, id = `pay${amount}`) => ({ name: "pay", id, input: { amount } });

test("a run ends with the calls that wait, and goes on once each is decided", async () => {
  const calls = [pay(1), { name: "read", input: { page: 1, lines: 1 } }, pay(2)];
  const { agent, model, paid, asked, outputs } = setUp([{ text: "Paying.", calls }, "Done."]);
  const pending = [1, 2].map((amount) => ({ id: `pay${amount}`, name: "pay", input: { amount } }));
  const waiting = { reason: "awaiting_approval", text: "Paying.", pending };
  expect(await agent().run("c", "Go")).toMatchObject(waiting);
  expect(await agent().next("c")).toEqual([]);
  expect(await agent().result("c")).toMatchObject(waiting);
  expect(await agent().resume("c")).toMatchObject(waiting);
  expect([paid, model.requests.length]).toEqual([[], 1]);

  await agent().decide("c", "pay2", true);
  expect(await agent().result("c")).toBeUndefined();
  expect((await agent().resume("c")).pending).toEqual([pending[0]]);
  await agent().decide("c", "pay1", "Too much");
  expect(await agent().resume("c")).toMatchObject({ reason: "stop", text: "Done." });
  expect(outputs()).toEqual(["The user refused this call: Too much", prose(1, 1), "Paid 2"]);
  expect([paid, asked]).toEqual([[2], ["pay1", "pay2"]]);
});

test("a decision can be repeated but not reversed, and one for no call is refused", async () => {
  const { agent, paid } = setUp([{ calls: [pay(1)] }, "Done."]);
  await agent().run("c", "Go");
  await expect(agent().decide("c", "pay9", true)).rejects.toThrow(/No call "pay9" awaits/);
  await expect(agent().decide("c", "pay1")).rejects.toThrow(/decision: must be true, false or/);
  // Once before the call has run, and once after.
  for (let round = 0; round < 2; round++) {
    await Promise.all([agent().decide("c", "pay1", true), agent().decide("c", "pay1", true)]);
    await expect(agent().decide("c", "pay1", false)).rejects.toThrow(/already approved/);
    await agent().resume("c");
  }
  expect(paid).toEqual([1]);
});

test("a decision never reaches another call that the model gave the same id", async () => {
  const same = (...amounts) => ({ calls: amounts.map((amount) => pay(amount, "call_0")) });
  const { agent, paid } = setUp([same(1), same(1000, 2000), "Done."]);
  await agent().run("c", "Go");
  await agent().decide("c", "call_0", true);
  const { pending } = await agent().resume("c");
  await agent().decide("c", "call_0", true);
  expect((await agent().resume("c")).pending).toEqual(pending);
  await agent().decide("c", pending[1].id, true);
  await agent().resume("c");
  expect(paid).toEqual([1, 2000]);
});

test("an approved call that is cut short is not run again, though its tool is repeatable", async () => {
  const [held, controller] = [gate(), new AbortController()];
  const { agent, paid, outputs } = setUp([{ calls: [pay(1)] }, "Done."], {
    repeatable: true,
    paying: held.wait,
  });
  await agent().run("c", "Go");
  await agent().decide("c", "pay1", true);
  const [step] = await agent().next("c");
  const cut = agent().perform("c", step.id, { signal: controller.signal });
  await held.reached;
  controller.abort();
  await expect(cut).rejects.toThrow();
  await agent().resume("c");
  expect([paid, outputs()]).toEqual([[1], [expect.stringContaining("outcome is unknown")]]);
});

test.each([
  [true, PENDING, [1]],
  [false, PENDING, []],
  [false, true, []],
])(
  "the decision %s counts though it comes before the hook has returned",
  async (decision, verdict, expected) => {
    const asking = ({ id }) =>
      agent()
        .decide("c", id, decision)
        .then(() => verdict);
    const { agent, paid } = setUp([{ calls: [pay(1)] }, "Done."], { asking });
    expect([(await agent().run("c", "Go")).text, paid]).toEqual(["Done.", expected]);
  },
);

test("a message waits behind the approval, and stop withdraws it", async () => {
  const { agent, model, paid, outputs } = setUp([{ calls: [pay(1)] }, "Fine."]);
  await agent().run("c", "Go");
  expect((await agent().run("c", "Any news?")).reason).toBe("awaiting_approval");
  await agent().stop("c");
  await expect(agent().decide("c", "pay1", true)).rejects.toThrow(/withdrawn/);
  expect((await agent().run("c", "Never mind.")).text).toBe("Fine.");
  expect(windrow.check(model.requests[1].messages)).toEqual([]);
  expect(textsIn(model.requests[1]).slice(-2)).toEqual(["Any news?", "Never mind."]);
  expect([paid, outputs()]).toEqual([[], [expect.stringContaining("did not approve")]]);
});

describe("in a fork", () => {
  const definitions = {
    definitions: [define("clerk", "context: fork", "Pay.")],
    loadBody: (body) => body,
  };
  const fork = call("skill", { name: "clerk" });

  test.each([
    ["the model began", "Go", [fork], "Done."],
    ["the user typed", "/clerk", [], "Both paid."],
    ["another fork began", "/clerk", [fork], "Done."],
  ])("that %s, it is decided on the user's conversation", async (_, input, opening, text) => {
    const script = [
      ...opening,
      { calls: [pay(1)] },
      { calls: [pay(2), pay(3)] },
      "Both paid.",
      "Done.",
    ];
    const { agent, paid, asked } = setUp(script, { definitions });
    const seen = [];
    await agent().send("c", input);
    for (;;) {
      await driveApart(agent, "c");
      const [first] = (await agent().result("c")).pending ?? [];
      if (!first) break;
      seen.push(first.id);
      await agent().decide("c", first.id, first.input.amount !== 2);
    }
    expect([paid, seen, (await agent().result("c")).text]).toEqual([[1, 3], asked, text]);
  });
});
