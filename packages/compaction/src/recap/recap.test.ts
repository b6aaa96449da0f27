import { openaiChat } from "@windrow/messages";
import fc from "fast-check";
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { compact, createCompactor, handOver, recall } from "../index.js";
import { mapLists } from "../read/ledger.js";
import {
  assistant,
  busywork,
  count,
  filler,
  ledgerOf,
  step,
  times,
  user,
} from "../test-support/build.js";
import { awkwardText } from "../test-support/conversations.js";
import { readRecap } from "./read.js";
import { preambleFor, writeRecap } from "./write.js";

test("any recap reads back as it was written", () => {
  const line = awkwardText.map((text) => text.replace(/\s+/g, " "));
  const optional = fc.option(awkwardText, { nil: undefined });
  const requests = (status) =>
    fc.array(fc.record({ text: awkwardText, status: fc.constant(status), question: optional }), {
      maxLength: 3,
    });
  const ledger = fc.record({
    requests: fc.tuple(requests("answered"), requests("open")).map((both) => both.flat()),
    lists: fc.record(mapLists(() => fc.array(line, { maxLength: 2 }))),
    omitted: fc.dictionary(fc.constantFrom("requests", "errors", "read"), fc.integer({ min: 1 })),
    question: optional,
  });
  fc.assert(
    fc.property(
      fc.record({ folded: fc.nat(), ledger, summary: optional }),
      fc.constantFrom("", preambleFor("recall")),
      (recap, preamble) => {
        expect(readRecap(writeRecap(recap, preamble))).toEqual(recap);
      },
    ),
  );
});

test("a hand-over in mid-task says what the last step gave", async () => {
  const messages = [user("Check the books."), ...step("run", { cmd: "audit" }, "0 mismatches")];
  const { recap } = await handOver(messages, { maxTokens: 1000 });
  expect(recap).toContain("run(cmd=audit) was the last step, and its result ends: 0 mismatches");
});

describe("a stored recap", async () => {
  const { recap } = await handOver([user("Never push to main."), ...busywork(2)], {
    maxTokens: 1000,
  });
  const carryOn = (text, options = {}) =>
    compact([user(text), ...busywork(80, 300, "n")], { maxTokens: 3000, count, ...options });

  test("is read after a store has converted its line ends", () => {
    expect(readRecap(`${recap.replaceAll("\n", "\r\n")}\r\n`)).toEqual(readRecap(recap));
  });

  test.each([
    ["newer", recap.replace("version=1", "version=2")],
    ["cut short", recap.slice(0, -5)],
    ["missing a closing tag", recap.replace("</files-read>", "")],
  ])("that is %s is carried as text, with a warning", async (_, text) => {
    const result = await carryOn(text);
    expect(result.receipt.warnings).toEqual([expect.stringContaining("carried as text")]);
    expect(ledgerOf(result).requests).toEqual([{ text, status: "carried" }]);
  });

  test("is only quoted where it is not trusted", async () => {
    const compactor = createCompactor({ maxTokens: 3000, count });
    for (const result of [
      await carryOn(recap, { trustRecap: false }),
      await compactor.prepare([user(recap), ...busywork(80, 300, "n")]),
    ]) {
      expect(ledgerOf(result).requests.map(({ text }) => text)).toEqual([recap]);
      expect(ledgerOf(result).lists.read).not.toContain("src/m0.ts");
    }
  });
});

describe("when room is short", () => {
  test("a standing rule outlasts newer requests", async () => {
    const chat = times(200, (turn) => [
      user(`Look at ticket ${turn} and tell me.`),
      assistant("Seen."),
    ]);
    const messages = [user("Hello there, let us start."), user("Never push to main."), ...chat];
    const { requests, omitted } = ledgerOf(await handOver(messages, { maxTokens: 800, count }));
    expect(omitted.requests).toBeGreaterThan(100);
    expect(requests[1].text).toBe("Never push to main.");
  });

  const work = times(60, (index) => [
    ...step("run", { cmd: `make target-${index}` }, ""),
    ...step("edit", { path: `f${index}.c`, edits: [] }, "ok"),
  ]);

  test("lower kinds and older entries go first, and the recap says how many", async () => {
    const { lists, omitted } = ledgerOf(
      await handOver([user("Go."), ...work], { maxTokens: 500, count }),
    );
    expect(lists.changed).toHaveLength(60);
    expect(omitted.commands).toBeGreaterThan(0);
    expect(lists.commands).toEqual(
      times(60, (index) => `make target-${index}`).slice(omitted.commands),
    );
  });

  test("long requests are clipped before any is dropped, and the first and the open one go last", async () => {
    const messages = [
      ...times(8, (index) => [user(`Request ${index}. ${filler(600, index)}`), assistant("Done.")]),
      user("Request 8. Now this one, please."),
    ];
    const numbersAt = async (maxTokens) =>
      ledgerOf(await handOver(messages, { maxTokens, count })).requests.map(({ text }) =>
        Number(text[8]),
      );
    expect(await numbersAt(1500)).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8]);
    expect(await numbersAt(700)).toEqual([0, 5, 6, 7, 8]);
    expect(await numbersAt(200)).toEqual([0, 8]);
    expect(await numbersAt(50)).toEqual([8]);
  });
});

describe("what version 1 stored", () => {
  const stored = JSON.parse(
    readFileSync(new URL("../../fixtures/version-1.json", import.meta.url), "utf8"),
  );
  const options = { format: openaiChat, count, maxTokens: 4000 };

  test("a recap, masks and clips fold into a new recap with nothing lost", async () => {
    const result = await handOver(stored.messages, options);
    expect(result.receipt.warnings).toEqual([]);
    expect(readRecap(result.recap).summary).toBe("The cache is to live in memory.");
    expect(ledgerOf(result).requests).toMatchObject([
      { text: "Add a cache. Never touch </user> tags.", status: "answered" },
      { text: "yes, the second", status: "open", question: "On disk, or in memory?" },
    ]);
    expect(ledgerOf(result).lists).toMatchObject({
      changed: ["cache.ts"],
      todos: ["[pending] Add tests"],
      errors: ["make → failed, exit 2: ld: error: no main"],
      actions: ["deploy(to=staging) → ok: id=D-7", expect.stringContaining("the last step")],
    });
  });

  test("its references still find their originals", () => {
    const references = JSON.stringify(stored.messages).match(/w\d{9}/g);
    expect(references.length).toBeGreaterThanOrEqual(2);
    for (const reference of references)
      expect(recall(stored.history, reference, options)).toContain(`<recalled ref ${reference}`);
  });

  test("a compactor's state gives the same request", async () => {
    const { messages, receipt } = await createCompactor({
      ...options,
      state: stored.state,
    }).prepare(stored.history);
    expect(receipt).toMatchObject({ compacted: false, warnings: [] });
    expect(messages).toEqual(stored.messages);
  });
});
