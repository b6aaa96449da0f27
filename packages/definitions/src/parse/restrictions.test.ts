import { expect, it } from "vitest";
import { checkDefinition, checkToolCall, DefinitionError, parseDefinition } from "../index.js";

const PATH = ".claude/agents/a.md";
const withHeader = (header) => parseDefinition(PATH, `---\nname: a\n${header}\n---\nWork.`);
const allows = (definition, name) => checkToolCall(definition, { name }).allowed;
const warnedLines = ({ diagnostics }) =>
  diagnostics.filter(({ code }) => code === "unenforced_restriction").map(({ line }) => line);

it.each([
  "permissionMode: plan",
  "permission-mode: 'Plan'",
  "readonly: true",
  "read_only: perhaps",
  "sandbox_mode: read-only",
  "agent: ask",
])("%s denies the tools that change files, and warns of the rest", (header) => {
  const agent = withHeader(header);
  const tools = ["write_file", "MultiEdit", "apply_patch", "Read"];
  expect(tools.filter((name) => allows(agent, name))).toEqual(["Read"]);
  expect(warnedLines(agent)).toEqual([3]);
});

it.each([
  "permissionMode: dontAsk",
  "hooks:\n  PreToolUse: []",
  "maxTurns: 5",
  "isolation: worktree",
  "agents: []",
  "agent: reviewer",
  "permission:\n  bash:\n    git push: ask",
  "permission:\n  external_directory: deny",
  "disalowed-tools: Bash",
  "forbidden_paths: [secrets]",
  "metadata:\n  disallowed-tools: Bash",
])("warns that %j is not enforced", (header) => {
  expect(warnedLines(withHeader(header))).toEqual([3]);
});

it.each([
  "permissionMode: acceptEdits",
  "readonly: no",
  "agent: agent",
  "mode: subagent",
  "agents: ['*']",
  "color: red",
  "permission:\n  bash: deny",
])("has nothing to say of %j", (header) => {
  const agent = withHeader(header);
  expect([agent.diagnostics, allows(agent, "Write")]).toEqual([[], true]);
});

it.each(["---\n---\n", "---\r\n\r\n---\r\n", "---\n---\n---\n"])(
  "reads a header that opens with %j",
  (opening) => {
    const agent = parseDefinition(PATH, `${opening}name: a\nexcludeTools: Bash\n---\nWork.`);
    expect([allows(agent, "Bash"), agent.body]).toEqual([false, "Work."]);
    expect(agent.diagnostics).toMatchObject([{ code: "misplaced_frontmatter" }]);
  },
);

it.each([
  ["---\nname: a\n---\ntools: Read\n---\nWork.", [4]],
  ["---\nname: a\n---\n\n---\ndisallowedTools: Bash\n---\nWork.", [6]],
  ["name: a\ndisallowed-tools: Bash\n\nWork.", [2]],
  ["---\nname: a\n---\nTools: a hammer\n```\ntools: Read\n```", []],
])("warns of a restriction left in the body of %j", (text, lines) => {
  expect(warnedLines(parseDefinition(PATH, text))).toEqual(lines);
});

it.each(["skill.md", "Skill.md", "SKILL.MD"])("warns that other tools skip %s", (file) => {
  const text = "---\nname: a\ndescription: Works.\n---\nWork.";
  expect(checkDefinition(`skills/a/${file}`, text)).toMatchObject([{ code: "skill_file_name" }]);
});

it("knows its error from another copy of the package", () => {
  const copy = Object.assign(new Error("x"), { ...new DefinitionError("not_text", "x") });
  expect([copy, new Error("x"), null].map(DefinitionError.isInstance)).toEqual([
    true,
    false,
    false,
  ]);
});
