import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ContextTooSmallError } from "@windrow/compaction";
import { countRequest } from "@windrow/strict-server";
import { expect, onTestFinished, test, vi } from "vitest";
import { createCounter, FRAMING } from "./chat.js";
import { findCommonNames } from "./common-names.js";
import { createSummarizer } from "./contenders/summarizer.js";
import { ENTRIES } from "./entries.js";
import { createHindsight } from "./hindsight.js";
import { tokensIn, tokensInMessage } from "./judge.js";
import { findNeeds } from "./needs.js";
import { createPromptCache } from "./prompt-cache.js";
import { replay } from "./replay.js";
import { createReader } from "./shown.js";
import { readTranscripts } from "./transcripts.js";

const user = (content) => ({ role: "user", content });
function step(id, input, output = "ok") {
  const call = { name: "tool", arguments: JSON.stringify(input) };
  return [
    { role: "assistant", content: "", tool_calls: [{ id, type: "function", function: call }] },
    { role: "tool", tool_call_id: id, content: output },
  ];
}
const system = [{ role: "system", content: "Be brief. Work in demo_repo." }];
const file = "order_id: A17_k9\nconst total = price * amount;\n";
const turns = [
  user("Read them all."),
  ...step("first", { path: "a" }, file),
  ...Array.from({ length: 30 }, (_, i) => step(`c${i}`, {}, `line of ${i}\n`.repeat(60))).flat(),
  ...step("last", { id: "A17_k9", old_string: "const  total = price * amount;" }),
];
const transcript = { name: "t", system, turns };
const hindsight = createHindsight(transcript, () => false);
const lastReply = turns.length - 2;

test("the peers' counter agrees with the judge", () => {
  const judged = countRequest("openai-chat", turns);
  expect(FRAMING.request + createCounter().messages(turns)).toBe(judged);
  expect(tokensIn(turns)).toBe(judged);
});

test.each([
  [{ command: "cat src/cart_total.py" }, ["cart_total.py"]],
  [{ command: "cd demo_repo && echo never_shown, please, 1000, 59.95" }, ["59.95"]],
  [{ oldText: "return sum(prices)\n}" }, ["return sum(prices)"]],
  [
    { input: "*** Begin Patch\n-return sum(prices)\n+return round(prices)" },
    ["return sum(prices)"],
  ],
])("%j needs %j", (input, expected) => {
  const shown = "demo_repo/cart_total.py, please: 1000 at 59.95\n\treturn  sum(prices)\n}";
  const run = [user(shown), ...step("a", input)];
  const needs = findNeeds(run, run.map(createReader()), system[0].content);
  expect(needs[1].map(({ text }) => text)).toEqual(expected);
});

test("a value is served only with its context, and an edit only with its lines", () => {
  const judge = (text) => Object.values(hindsight([user(text)], lastReply)).flat();
  expect(judge(JSON.stringify(file))).toEqual([true, true, true]);
  expect(judge("const total = price * amount; order_id=A17_k9")).toEqual([true, true, true]);
  expect(judge("const total = price * amount; words: x A17_k9 y")).toEqual([true, false, true]);
  expect(judge("const total = price * amount; order_id: A17_k99")).toEqual([false, false, true]);
  expect(judge("order_id: A17_k9")).toEqual([false, false, false]);
});

test("a name is common only if unrelated transcripts have it", () => {
  const project = (name) => ({
    turns: [user(`README.md ${Array.from({ length: 20 }, (_, i) => `${name}_${i}`).join(" ")}`)],
  });
  const isCommon = findCommonNames(["cart", "cart", "mail"].map(project));
  expect(["README.md", "cart_1", "mail_1"].map(isCommon)).toEqual([true, false, false]);
});

test.each(ENTRIES)(
  "$name loses nothing to conversion, fits, and uses no network",
  async ({ contender }) => {
    const fetch = vi.spyOn(globalThis, "fetch").mockRejectedValue(new Error("no network"));
    onTestFinished(() => fetch.mockRestore());
    const setup = {
      limit: 100_000,
      system,
      count: createCounter(),
      summarizer: createSummarizer(1),
    };
    expect(await contender(setup)(turns)).toMatchObject([...system, ...turns]);
    const outcomes = await replay(contender, transcript, hindsight, 8000);
    expect(new Set(outcomes.map(({ isFault }) => isFault))).toEqual(new Set([false]));
    expect(fetch).not.toHaveBeenCalled();
  },
);

test("a request that is too long, invalid, empty or refused serves nothing", async () => {
  const tokens = { system: 0, tools: 0, pins: 0, newestStep: 9, framing: 0 };
  const contenders = [
    async () => turns.slice(0, 3),
    async (past) => past,
    async () => turns.slice(2, 3),
    async () => system,
    () => Promise.reject(new ContextTooSmallError(1, tokens)),
  ];
  for (const [index, prepare] of contenders.entries()) {
    const last = (await replay(() => prepare, transcript, hindsight, 2000)).at(-1);
    expect(last).toMatchObject({ isFault: index > 0, inContext: [index === 0] });
  }
});

test("the cache reads the longest known prefix, unless that is short", () => {
  const bill = createPromptCache();
  const [a, b, c] = ["a", "b", "c"].map((word) => user(`${word} `.repeat(600)));
  const size = tokensInMessage(a);
  expect(bill([a, b])).toEqual({ read: 0, written: 2 * size, plain: 3, extendsLast: false });
  expect(bill([a, { ...b }, c])).toMatchObject({
    read: 2 * size,
    written: size,
    extendsLast: true,
  });
  expect(bill([a, c])).toMatchObject({ read: 0, written: 2 * size, extendsLast: false });
  expect(bill([a, b, a])).toMatchObject({ read: 2 * size, written: size, extendsLast: false });
});

test("what is no transcript is skipped by name", async () => {
  const folder = mkdtempSync(join(tmpdir(), "windrow-bench-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "run.JSON"), `\ufeff${JSON.stringify([...system, ...turns])}\r\n`);
  writeFileSync(join(folder, "package.json"), "{}");
  const { transcripts, warnings } = await readTranscripts(folder);
  expect(transcripts).toMatchObject([{ name: "run.JSON", system, turns }]);
  expect(warnings).toEqual([expect.stringContaining("skipped package.json")]);
});
