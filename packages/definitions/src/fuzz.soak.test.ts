import fc from "fast-check";
import { forEachChild, parse } from "unbash";
import { expect, it } from "vitest";
import {
  checkDefinition,
  checkToolCall,
  DefinitionError,
  matchesPaths,
  parseDefinition,
  renderWithInclusions,
} from "./index.js";

const RUNS = { numRuns: 20_000 };
const textOf = (...pieces) =>
  fc
    .array(
      fc.oneof(
        { arbitrary: fc.constantFrom(...pieces), weight: 12 },
        fc.string({ unit: "binary", maxLength: 2 }),
      ),
      { maxLength: 30, size: "max" },
    )
    .map((chosen) => chosen.join(""));

const header = textOf(
  ...["---\n", "\n", "\r\n", "  ", "\t", "- ", ": ", "name", "description: ", "tools: ", "paths: "],
  ...["permission:\n  ", "deny", "Bash(", "&a ", "*a", "<<: ", "!!x ", "prompt = ", '"""', "<!--"],
  ...["$1", "${a}", "{{args}}", "!`", "@a", "```", "__proto__: ", ..."[]{}()\"'#|>,*"],
);
const line = textOf(
  ...[
    "git ",
    "add ",
    "ls ",
    "sh -c ",
    "-rf ",
    "a=",
    "$(",
    "${",
    "$((",
    "<<E\n",
    "\nE\n",
    "&&",
    "2>&1",
  ],
  ...["if ", "then ", "fi", "[[ ", "\\\n", ..." \n;&|()<>{}`\"'\\#$!"],
);
const paths = fc.constantFrom(
  "a/SKILL.md",
  "agents/a.md",
  "a.toml",
  ".opencode/command/a.md",
  "a.mdc",
);

it("any text is read and rendered, or refused with a DefinitionError", async () => {
  await fc.assert(
    fc.asyncProperty(paths, header, line, async (path, middle, typed) => {
      const text = path.endsWith(".toml") ? middle : `---\n${middle}\n---\n${middle}`;
      const lines = text.split(/\r\n?|\n/).length;
      for (const fault of checkDefinition(path, text))
        expect(fault.line).toBeLessThanOrEqual(lines + 1);
      try {
        const parsed = parseDefinition(path, text);
        checkToolCall(parsed, { name: "bash", input: typed });
        matchesPaths(parsed.frontmatter.paths, typed);
        await renderWithInclusions(parsed, typed, { shell: () => "out", file: () => "text" });
      } catch (error) {
        if (!DefinitionError.isInstance(error)) throw error;
      }
    }),
    RUNS,
  );
});

it("a deny rule at the top of a header holds, or something is reported", () => {
  fc.assert(
    fc.property(header, header, (before, after) => {
      const text = `---\ndisallowed-tools: Bash\n${before}\nname: a\n${after}\n---\nWork.`;
      if (checkDefinition("agents/a.md", text).length > 0) return;
      expect(checkToolCall(parseDefinition("agents/a.md", text), { name: "Bash" }).allowed).toBe(
        false,
      );
    }),
    RUNS,
  );
});

it("a denied command is denied whatever follows it", () => {
  const frontmatter = { disallowedTools: ["Bash(git push:*)"] };
  fc.assert(
    fc.property(line, (rest) => {
      const input = `ls; nice git -C a push ${rest}`;
      expect(checkToolCall({ frontmatter }, { name: "bash", input }).allowed).toBe(false);
    }),
    RUNS,
  );
});

it("where an allow rule covers a line, the shell parser finds no other program in it", () => {
  const definition = { kind: "agent", frontmatter: { allowedTools: ["Bash(ls:*)"] } };
  fc.assert(
    fc.property(line, (rest) => {
      const input = `ls ${rest}`;
      if (!checkToolCall(definition, { name: "bash", input }).allowed) return;
      const visit = (node) => {
        if (node.type === "Command" && node.name) expect(node.name.value).toBe("ls");
        forEachChild(node, visit);
      };
      visit(parse(input));
    }),
    RUNS,
  );
});

it("any glob gives an answer", () => {
  const glob = textOf("a", "**", "+(", "@(", "?(", "!(", "..", ..."*?/{},|()[]\\+!^$.-");
  fc.assert(
    fc.property(glob, (text) => {
      expect(matchesPaths([text], `a/${"a".repeat(40)}`)).toBeTypeOf("boolean");
    }),
    RUNS,
  );
});
