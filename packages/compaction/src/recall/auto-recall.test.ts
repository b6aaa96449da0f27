import { expect, onTestFinished, test, vi } from "vitest";
import { createCompactor, recallUnasked } from "../index.js";
import { maskMarker } from "../markers.js";
import { assistant, busywork, count, step, textOf, thinking, user } from "../test-support/build.js";

const earlier = [
  user("Thanks, go on. Which warehouse ships the lamps?"),
  assistant("The one in Tartu."),
  user("ありがとうございます。領収書の宛名は青葉商事です。"),
  assistant("承知しました。"),
  { role: "assistant", parts: [thinking("Perhaps the pallets are lost.")] },
  ...busywork(30, 100),
];
const lookUp = (text, options) =>
  recallUnasked({ earlier, shown: [], text, maxTokens: 300, count, ...options });

test("what clearly matches is added, labelled as earlier text and within its room", () => {
  expect(lookUp("Remind me of the warehouse.")).toMatch(/^\[windrow: earlier text.*Tartu/s);
  expect(lookUp("領収書の宛名は？")).toContain("青葉商事");
  for (const maxTokens of [0, 20, 50, 80, 300]) {
    expect(count(lookUp("warehouse lamps", { maxTokens }) ?? "")).toBeLessThanOrEqual(maxTokens);
  }
});

test.each(["Thanks!", "ok, go on", "ありがとうございます", "", "Paint a zebra.", "all quiet here"])(
  "%j adds nothing",
  (text) => expect(lookUp(text)).toBeUndefined(),
);

test("a tool's output is added only where it holds much of what the message names", () => {
  const topics = ["invoice", "parcel", "refund", "voucher", "courier", "basket"];
  const results = topics.flatMap((topic) => [
    ...step("get", {}, `${topic}: open`),
    ...busywork(1, 20),
  ]);
  expect(lookUp("And the voucher?", { earlier: results })).toContain("voucher: open");
  expect(lookUp(`Rename ${topics.join(", ")}.`, { earlier: results })).toBeUndefined();
});

test("what the request still shows is not added, nor is the model's reasoning", () => {
  expect(lookUp("warehouse lamps", { shown: earlier.slice(0, 3) })).toBeUndefined();
  const mask = `${maskMarker("result", "900 characters", "w123456789")}\n${textOf(earlier.slice(0, 3))}`;
  expect(lookUp("warehouse lamps", { shown: step("read", {}, mask) })).toBeUndefined();
  expect(lookUp("pallets lost") ?? "").not.toContain("pallets");
});

test("a compactor indexes each text once, though the history is parsed anew", async () => {
  // Reading a text into terms starts by normalising it. A compaction reads it too.
  const normalize = vi.spyOn(String.prototype, "normalize");
  onTestFinished(() => normalize.mockRestore());
  async function countReadings(autoRecall) {
    normalize.mockClear();
    const history = [user("Go."), ...step("read", {}, "The ﬁrst manifest."), ...busywork(40, 100)];
    const compactor = createCompactor({ maxTokens: 4000, count, autoRecall });
    for (const question of ["Which manifest?", "And the zebra?", "And the manifest?"]) {
      history.push(assistant("Done."), user(question));
      await compactor.prepare(JSON.parse(JSON.stringify(history)));
    }
    return normalize.mock.contexts.filter((text) => `${text}` === "The ﬁrst manifest.").length;
  }
  expect((await countReadings(true)) - (await countReadings(false))).toBe(1);
});
