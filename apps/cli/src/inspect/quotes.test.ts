import { expect, test } from "vitest";
import { createQuoteFinder } from "./quotes.js";

const RULE = "Never change the public API of the parser without asking me first.";
const ASIDE = "Some other day we could talk about how the colours of the logo look.";

test.each([
  ["a quote", `<user>${RULE}</user>`, RULE, [RULE.slice(0, -1)], true],
  ["a quote with a gap", `${RULE} […]`, `${RULE}\n${ASIDE}`, [RULE.slice(0, -1)], false],
  [
    "an escaped tag",
    "use <\\user> tags here",
    "use <user> tags here",
    ["use <user> tags here"],
    true,
  ],
  [
    "lines without their numbers",
    "let total = 0;",
    "   12→let total = 0;",
    ["let total = 0"],
    true,
  ],
  ["Chinese", "「请不要修改公共接口」", "请不要修改公共接口", ["请不要修改公共接口"], true],
  ["a short answer", "<user>yes</user>", "yes", ["yes"], true],
  ["no word of a longer sentence", "He said yes to it.", "yes", [], false],
  ["no other amount", "Refund 120 euros", "Refund 12 euros", [], false],
  ["no other cell of a table", "| refund | 120 | paid |", "| refund | 12 | paid |", [], false],
  ["no other comparison", "stop when size < limit", "stop when size > limit", [], false],
  ["no words in common by chance", ASIDE, "The colours of the chart are wrong.", [], false],
])("it finds %s", (_, recap, text, quoted, isWhole) => {
  const found = createQuoteFinder(recap)(text, false);
  expect(found.quotes.map((quote) => text.slice(...quote.text))).toEqual(quoted);
  expect(found.isWhole).toBe(isWhole);
});

test("it finds a call by its values, and says where in the recap they are", () => {
  const recap = "edit src/parser.ts → ok\nedit src/lexer.ts → ok";
  const call = JSON.stringify({ path: "src/lexer.ts", text: ASIDE });
  const { quotes, isWhole } = createQuoteFinder(recap)(call, true);
  expect(quotes.map((quote) => recap.slice(...quote.recap[0]))).toEqual(["src/lexer.ts"]);
  expect(isWhole).toBe(false);
});

test("a quote goes on where it was, though its next line also stands earlier", () => {
  const text = `${RULE}\nreturn the total`;
  const recap = `return the total\n${ASIDE}\n${text}`;
  const [quote] = createQuoteFinder(recap)(text, false).quotes;
  expect(quote.recap.at(-1)[1]).toBe(recap.length);
});
