import { expect, test, vi } from "vitest";
import { createCompactor, recallUnasked } from "../index.js";
import { assistant, busywork, count, step, thinking, user } from "../test-support/build.js";
import { toTerms } from "./terms.js";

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
  expect(lookUp("pallets lost") ?? "").not.toContain("pallets");
});

test("a compactor reads each text into terms once, though the history is parsed anew", async () => {
  const history = [user("Go."), ...step("read", {}, "The ﬁrst manifest."), ...busywork(40, 100)];
  const compactor = createCompactor({ maxTokens: 3000, count, autoRecall: true });
  // Reading a text into terms starts by normalising it.
  const normalize = vi.spyOn(String.prototype, "normalize");
  const readings = () =>
    normalize.mock.contexts.filter((text) => `${text}` === "The ﬁrst manifest.").length;
  try {
    toTerms("The ﬁrst manifest.");
    expect(readings()).toBe(1);
    for (const question of ["Which manifest?", "And listing 7?", "And listing 9?"]) {
      history.push(assistant("Done."), user(question));
      await compactor.prepare(JSON.parse(JSON.stringify(history)));
    }
    expect(readings()).toBe(2);
  } finally {
    normalize.mockRestore();
  }
});
