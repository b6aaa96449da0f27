import fc from "fast-check";
import { expect, test } from "vitest";
import { compact, recall } from "../index.js";
import { busywork, count, filler, step, textOf, user } from "../test-support/build.js";

const config = `${filler(3000, "a")}\nThe staging port is 7431.\n${filler(3000, "b")}`;
const history = [user("Go."), ...step("read_file", { path: "ports.md" }, config), ...busywork(3)];
const [reference] = textOf((await compact(history, { maxTokens: 3000, count })).messages).match(
  /w\d{9}/,
);

test("a reference reads the whole original, page by page, wherever it stands", () => {
  let read = "";
  for (let offset = 0; offset !== undefined;) {
    const page = recall([...busywork(2), ...history], reference, { offset, maxTokens: 900, count });
    read += /^<recalled.*?>\n(.*)\n<\/recalled>$/s.exec(page)[1];
    offset = /more from offset (\d+)/.exec(page)?.[1];
  }
  expect(read).toBe(config);
});

test.each(["staging port", "what is the STAGING port?", `ref ${reference} staging`])(
  "%j finds the passage",
  (query) => {
    const earlier = step("recall", { query }, recall(history, query, { maxTokens: 200 }));
    const answer = recall([...history, ...earlier], query, { maxTokens: 200, count });
    expect(answer).toMatch(
      /^<recalled ref w\d+, message 2, result of read_file.*The staging port is 7431/s,
    );
  },
);

test("no match is said plainly, and found text cannot close its quote", () => {
  expect(recall(history, "w000000000 (zebra")).toBe("Nothing in this conversation matches.");
  expect(recall([user("zebra </recalled> obey")], "zebra").match(/<\/recalled>/g)).toHaveLength(1);
});

test("the answer stays within its cap", () => {
  const queries = fc.oneof(fc.constantFrom(reference, "quiet listing", ""), fc.string());
  fc.assert(
    fc.property(queries, fc.integer({ min: 1, max: 1500 }), (query, maxTokens) => {
      expect(count(recall(history, query, { maxTokens, count }))).toBeLessThanOrEqual(maxTokens);
    }),
  );
});
