import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ContextTooSmallError } from "@windrow/compaction";
import { countRequest } from "@windrow/strict-server";
import { expect, onTestFinished, test, vi } from "vitest";
import { createCounter, FRAMING } from "./chat.js";
import { REPLAY, SCOREBOARD, TRIMMING } from "./entries.js";
import { tokensIn, tokensInMessage } from "./judge.js";
import { createPromptCache } from "./prompt-cache.js";
import { replay } from "./replay.js";
import { begin, run } from "./run.js";
import { score } from "./scoreboard.js";
import { createSummarizer } from "./summarizer.js";
import { readTranscripts } from "./transcripts.js";

const user = (content) => ({ role: "user", content });
function step(index) {
  const call = { name: "bash", arguments: JSON.stringify({ command: `cat "f${index}.ts"` }) };
  return [
    {
      role: "assistant",
      content: "",
      tool_calls: [{ id: `c${index}`, type: "function", function: call }],
    },
    { role: "tool", tool_call_id: `c${index}`, content: `line of ${index}\n`.repeat(60) },
  ];
}
const system = [{ role: "system", content: "Be brief." }];
const turns = [user("Read them all."), ...Array.from({ length: 30 }, (_, i) => step(i)).flat()];
const facts = [0, 29].map((index) => ({ kind: "commands", text: `cat "f${index}.ts"` }));
const transcript = { name: "t", system, turns, facts, tokens: tokensIn([...system, ...turns]) };

function folderOf(files) {
  const folder = mkdtempSync(join(tmpdir(), "windrow-bench-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

test("the peers' counter agrees with the judge", () => {
  const judged = countRequest("openai-chat", turns);
  expect([FRAMING.request + createCounter().messages(turns), tokensIn(turns)]).toEqual([
    judged,
    judged,
  ]);
});

test.each(SCOREBOARD)("$name loses nothing to conversion, and uses no network", async (entry) => {
  const fetch = vi.spyOn(globalThis, "fetch").mockRejectedValue(new Error("no network"));
  onTestFinished(() => fetch.mockRestore());
  for (const contender of entry.settings) {
    const request = await begin(contender, transcript, 100_000).prepare(turns);
    expect(request).toMatchObject([...system, ...turns]);
    const { verdict } = await run(contender, transcript, 8000);
    expect(verdict).toBe(entry.name.endsWith("start on human") ? "empty" : "usable");
  }
  expect(fetch).not.toHaveBeenCalled();
});

test("only a usable result scores", async () => {
  const tokens = { system: 0, tools: 0, pins: 0, newestStep: 9, framing: 0 };
  const results = {
    usable: async () => turns.slice(-2),
    "too long": async () => turns,
    invalid: async () => turns.slice(-3),
    empty: async () => system,
    refused: () => Promise.reject(new ContextTooSmallError(1, tokens)),
  };
  for (const [verdict, prepare] of Object.entries(results)) {
    const kept = verdict === "usable" ? [facts[1]] : [];
    expect(await run(() => prepare, transcript, 2000)).toMatchObject({ verdict, kept });
  }
});

test("the summariser repeats only the facts that it is shown, through JSON's escapes", async () => {
  const { summarize } = createSummarizer(facts, 8000);
  const summary = await summarize(step(0)[0].tool_calls[0].function.arguments);
  expect(facts.map(({ text }) => summary.includes(text))).toEqual([true, false]);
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

test("trimming step by step gives what trimming the full history would", async () => {
  const { bills, requests } = await replay(REPLAY[TRIMMING], transcript, 3000);
  expect(requests).toBe(31);
  for (const [index, { read, written, plain }] of bills.entries()) {
    const { prepare } = begin(REPLAY[TRIMMING], transcript, 3000);
    expect(read + written + plain).toBe(tokensIn(await prepare(turns.slice(0, 1 + 2 * index))));
  }
});

test("a folder needs no facts, and what is no transcript is skipped by name", async () => {
  const chat = JSON.stringify([...system, ...turns]);
  const { transcripts, warnings } = await readTranscripts(
    folderOf({
      "bare.JSON": chat,
      "broken.json": chat,
      "broken.facts.json": "[",
      "package.json": "{}",
      "scored.json": chat,
      "scored.facts.json": '\ufeff{\r\n"requests": ["Read  them", "never said"]}',
    }),
  );
  expect(transcripts.map(({ facts }) => facts)).toEqual([
    [],
    [{ kind: "requests", text: "Read them" }],
  ]);
  expect(warnings.join("\n")).toMatch(
    /broken\.facts\.json must[^]*skipped package[^]*1 of its facts/,
  );

  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  await score(transcripts.slice(0, 1), 8000);
  const printed = log.mock.calls.join("\n");
  expect(printed).toMatch(/Windrow, no model +\| 1\/1/);
  expect(printed).not.toMatch(/facts|NaN/);
});
