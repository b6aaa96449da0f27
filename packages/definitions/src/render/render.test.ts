import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  parseInvocation,
  renderDefinition,
  renderWithInclusions,
  substituteArguments,
} from "../index.js";

const HINT = { argumentHint: "<x>" };

it("substitutes from args, then vars, then nothing, in one pass", () => {
  expect(
    substituteArguments("${a}|${b}|${c}|${e}", { a: "${b}$&", e: "" }, { a: "x", b: "2", e: "x" }),
  ).toBe("${b}$&|2||");
  expect(substituteArguments("${__proto__}${constructor}", {}, {})).toBe("");
  expect(substituteArguments("${__proto__}", JSON.parse('{"__proto__":"p"}'))).toBe("p");
});

it.each([
  ["claude", {}, "Do $ARGUMENTS.", '"a b" $& $ARGUMENTS', 'Do "a b" $& $ARGUMENTS.'],
  ["claude", {}, "Do it.", "now", "Do it.\n\nARGUMENTS: now"],
  [
    "claude",
    {},
    "$1 ${HOME} `${n}` $ARGUMENTS_X $ARGUMENTS",
    "a",
    "$1 ${HOME} `${n}` $ARGUMENTS_X a",
  ],
  ["claude", HINT, "$1, $2, $3", "a 'b c'", "a, b c, $3"],
  ["claude", HINT, "$0 $1 $ARGUMENTS[1]", "a b", "a b b"],
  [
    "claude",
    HINT,
    "$1 costs $0.50, $1,000, $2k or $10",
    "a b c d e f g h i j",
    "a costs $0.50, $1,000, $2k or $10",
  ],
  ["claude", HINT, "awk -F':' '{print $0}' $1", "f", "awk -F':' '{print $0}' f"],
  ["claude", HINT, "Use awk on $1, it's in $2's home", "a b", "Use awk on a, it's in b's home"],
  ["claude", HINT, "\\$1 is $1, \\$2", "a", "$1 is a, $2"],
  ["claude", HINT, "$1|$2|$3|$4", `don't it's C:\\dir "open`, `don't|it's|C:\\dir|"open`],
  ["claude", HINT, "$1|$2|$3", `a\\ b "" "c \\"d\\""`, 'a b||c "d"'],
  [
    "claude",
    { argNames: ["to", "to-dir", "x"] },
    "$to $to-dir ${to} $total [$x]",
    "a b",
    "a b a $total []",
  ],
  ["claude", { argNames: ["__proto__"] }, "$__proto__ $constructor", "a", "a $constructor"],
  ["opencode", {}, "$1: $2", "a b c", "a: b c"],
  ["opencode", {}, "$1[$2]", "a", "a[]"],
  ["opencode", {}, "Pay $5.", "now", "Pay $5.\n\nnow"],
  ["codex", {}, "$FILE $1 $$ $$FILE $HOME", 'FILE="a b" c', "a b c $$ $$FILE $HOME"],
  ["codex", {}, "$ARGUMENTS", '"a b"  c', "a b c"],
  ["codex", { argumentHint: "[TO=<x>]" }, "[$TO]", "", "[]"],
  ["gemini", {}, "{{args}} $ARGUMENTS", '"a"', '"a" $ARGUMENTS'],
  ["gemini", { name: "git:fix" }, "Fix.", "it", "Fix.\n\n/git:fix it"],
  [
    "copilot",
    {},
    "${input:a:hint} ${input:b} ${file}",
    "a='x y' be  brief",
    "x y ${input:b} ${file}\n\nbe  brief",
  ],
  ["pi", {}, "$1|$@|${@:2}|${@:2:1}", "a b c", "a|a b c|b c|b"],
])("renders %s %j %j with %j", (dialect, frontmatter, body, typed, expected) => {
  expect(renderDefinition({ dialect, frontmatter, body }, typed)).toBe(expected);
});

it("fills host values, and names a missing Codex argument", () => {
  expect(renderDefinition({ body: "${DIR}/${OTHER}" }, "", { DIR: "$ARGUMENTS" })).toBe(
    "$ARGUMENTS/${OTHER}",
  );
  const prompt = { dialect: "codex", frontmatter: { argumentHint: "TO=<x>" }, body: "$TO" };
  expect(() => renderDefinition(prompt, "")).toThrow(/TO=/);
});

describe("inclusions", () => {
  const includers = { shell: (command) => `<ran ${command}>`, file: (path) => `<read ${path}>` };
  const render = (body, typed = "", dialect = "claude") =>
    renderWithInclusions({ body, dialect }, typed, includers);

  it("stay unless a function is given", async () => {
    const body = "!`ls` @a.md";
    expect(renderDefinition({ body })).toBe(body);
    expect(await renderWithInclusions({ body }, "", { file: includers.file })).toBe(
      "!`ls` <read a.md>",
    );
  });

  it("are found in each dialect, but not in samples or addresses", async () => {
    expect(await render("!`ls` see @a/b.md.\n```!\npwd\n```")).toBe(
      "<ran ls> see <read a/b.md>.\n<ran pwd>",
    );
    expect(await render("!{grep {{args}}} @{a.md}", "x", "gemini")).toBe(
      "<ran grep x> <read a.md>",
    );
    const samples = "me@example.com `a @b`\n```js\n @param !`x`\n```";
    expect(await render(samples)).toBe(samples);
  });

  it("never come from an argument or from another inclusion", async () => {
    expect(await render("$ARGUMENTS", "!`id` @secret")).toBe("!`id` @secret");
    expect(await render("@$ARGUMENTS", "secret")).toBe("@secret");
    const shell = () => "@secret $ARGUMENTS";
    expect(await renderWithInclusions({ body: "!`x`" }, "", { ...includers, shell })).toBe(shell());
    expect(await render("!`$ARGUMENTS` !`ls; $ARGUMENTS`", "id")).toBe("!`id` !`ls; id`");
  });

  it.skipIf(process.platform === "win32")("give a real shell the arguments as data", async () => {
    const shell = (command) => execFileSync("sh", ["-c", command], { encoding: "utf8" });
    const body = "!`printf '%s|' $ARGUMENTS \"$ARGUMENTS\" '$ARGUMENTS'`";
    const piece = fc.constantFrom(..."'\"\\ ;*\n", "$(echo x)", "`echo x`", "$PWD");
    await fc.assert(
      fc.asyncProperty(fc.array(piece), async (pieces) => {
        const typed = `a${pieces.join("")}z`;
        expect(await renderWithInclusions({ body }, typed, { shell })).toBe(`${typed}|`.repeat(3));
      }),
      { numRuns: 40 },
    );
  });
});

it("tells a typed command from a path", () => {
  expect(parseInvocation(" /git:fix  a\nb ")).toEqual({ slug: "git:fix", argumentText: "a\nb" });
  expect(parseInvocation("/go")).toEqual({ slug: "go", argumentText: "" });
  for (const text of ["/etc/hosts is gone", "go /x", "/", "// note"])
    expect(parseInvocation(text)).toBeUndefined();
});
