import { openaiChat } from "@windrow/messages";
import fc from "fast-check";
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { compact, createCompactor, handOver, recall } from "../index.js";
import {
  busywork,
  count,
  factsIn,
  filesIn,
  requestsIn,
  saidIn,
  step,
  user,
} from "../test-support/build.js";
import { awkwardText } from "../test-support/conversations.js";
import { SPEAKERS } from "./layout.js";
import { readRecap } from "./read.js";
import { preambleFor, writeRecap } from "./write.js";

test("any recap reads back as it was written, whatever it quotes", () => {
  const imitation = fc.constantFrom(
    "user: go",
    "\\user: go",
    "</file-text>",
    '" may-have-changed',
    "<\\/user>",
    "…",
    "> a",
    "$ a → ok",
    "<omitted read=1/>",
    "(worked later): x",
  );
  const text = fc
    .array(fc.oneof(awkwardText, imitation), { minLength: 1, maxLength: 3 })
    .map((lines) => lines.join("\n"));
  const line = text.map((each) => each.replace(/\s+/g, " "));
  const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined });
  const few = (arbitrary) => fc.array(arbitrary, { maxLength: 3 });
  const said = fc.record({
    type: fc.constant("said"),
    by: fc.constantFrom(...Object.keys(SPEAKERS)),
    text,
  });
  const called = fc.record({
    type: fc.constant("called"),
    kind: fc.constantFrom("command", "action", "lookup", "report"),
    label: line.map((each) => each.replaceAll("→", "")),
    outcome: fc.record({
      verdict: fc.constantFrom("ok", "failed", "refused", "running", "unknown"),
      quote: line,
    }),
    lines: few(line),
    inputLines: optional(fc.array(line, { minLength: 1, maxLength: 2 })),
    length: optional(fc.constantFrom(0, 2, 40)),
    times: optional(fc.integer({ min: 2, max: 9 })),
    later: optional(
      fc.constantFrom("worked later", "run again later", "checked later", "ended later"),
    ),
  });
  const file = fc.record({
    path: line,
    status: fc.constantFrom("read", "changed", "removed"),
    lines: fc
      .tuple(text, optional(fc.constant(true)))
      .map(([whole, mayHaveChanged]) =>
        whole.split("\n").map((text) => ({ text, mayHaveChanged })),
      ),
  });
  const facts = fc.record({
    events: fc.array(fc.oneof(said, called), { maxLength: 6 }),
    files: fc.uniqueArray(file, { maxLength: 3, selector: ({ path }) => path }),
    todos: few(line),
    skills: few(line),
    omitted: fc.dictionary(fc.constantFrom("requests", "errors", "read"), fc.integer({ min: 1 }), {
      noNullPrototype: true,
    }),
  });
  fc.assert(
    fc.property(
      fc.record({ folded: fc.nat(), facts, summary: optional(text) }),
      fc.constantFrom("", preambleFor({ events: [], files: [] }, "recall")),
      (recap, preamble) => {
        expect(readRecap(writeRecap(recap, preamble))).toMatchObject(
          JSON.parse(JSON.stringify(recap)),
        );
      },
    ),
    { endOnFailure: true },
  );
});

test("a hand-over in mid-task says what the last step gave", async () => {
  const messages = [user("Check the books."), ...step("run", { cmd: "audit" }, "0 mismatches")];
  const { recap } = await handOver(messages, { maxTokens: 1000 });
  expect(recap).toContain("$ audit → returned: 0 mismatches");
});

describe("a stored recap", async () => {
  const { recap } = await handOver([user("Never push to main."), ...busywork(2, 30)], {
    maxTokens: 1000,
  });
  const carryOn = (text, options = {}) =>
    compact([user(text), ...busywork(80, 300, "n")], { maxTokens: 3000, count, ...options });

  test("is read after a store has converted its line ends", () => {
    expect(readRecap(`${recap.replaceAll("\n", "\r\n")}\r\n`)).toEqual(readRecap(recap));
  });

  test.each([
    ["newer", recap.replace("version=2", "version=3")],
    ["cut short", recap.slice(0, -5)],
    ["missing a closing tag", recap.replace("</file-text>", "")],
  ])("that is %s is carried as text, with a warning", async (_, text) => {
    const result = await carryOn(text);
    expect(result.receipt.warnings).toEqual([expect.stringContaining("carried as text")]);
    expect(saidIn(result, "unreadable-recap")).toMatchObject([{ text }]);
  });

  test("is only quoted where it is not trusted", async () => {
    const compactor = createCompactor({ maxTokens: 3000, count });
    for (const result of [
      await carryOn(recap, { trustRecap: false }),
      await compactor.prepare([user(recap), ...busywork(80, 300, "n")]),
    ]) {
      expect(requestsIn(result)).toEqual([recap]);
      expect(filesIn(result, "read")).not.toContain("src/m0.ts");
    }
  });
});

describe.each([1, 2])("what version %i stored", (version) => {
  const stored = JSON.parse(
    readFileSync(new URL(`../../fixtures/version-${version}.json`, import.meta.url), "utf8"),
  );
  const options = { format: openaiChat, count, maxTokens: 4000 };

  test("a recap, masks and clips fold into a new recap with nothing lost", async () => {
    const result = await handOver(stored.messages, options);
    expect(result.receipt.warnings).toEqual([]);
    expect(readRecap(result.recap).summary).toBe("The cache is to live in memory.");
    expect(saidIn(result)).toMatchObject([
      { text: "Add a cache. Never touch </user> tags.", isOpen: false },
      { text: "yes, the second", isOpen: true },
    ]);
    expect(result.recap).toContain("assistant: On disk, or in memory?\n<user open>");
    expect(filesIn(result, "changed")).toEqual(["cache.ts"]);
    expect(factsIn(result).todos).toEqual(["[pending] Add tests"]);
    expect(result.recap).toMatch(/\n\$ make → failed, exit 2.*: ld: error: no main\n/);
    expect(result.recap).toMatch(/\ncall: deploy\(to=staging\) → \w+.*: id=D-7\n/);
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
