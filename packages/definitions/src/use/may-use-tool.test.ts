import { expect, test } from "vitest";
import { mayUseTool, parseDefinition } from "../index.js";

const NAMES = ["Read", "Write", "Bash", "mcp__git__log"];

test.each([
  ["", NAMES],
  ["tools: Read, Bash(git log:*)", ["Read", "Bash"]],
  ["tools: Edit(docs/**)", ["Write"]],
  ["tools: mcp__git", ["mcp__git__log"]],
  ["disallowedTools: Write, Bash(rm:*)", ["Read", "Bash", "mcp__git__log"]],
  ["tools: Read, Write\ndisallowedTools: Write(*)", ["Read"]],
])("an agent with %j may use %j", (header, expected) => {
  const text = `---\nname: a\ndescription: An agent.\n${header}\n---\nWork.`;
  const agent = parseDefinition(".claude/agents/a.md", text);
  expect(NAMES.filter((name) => mayUseTool(agent, { name }))).toEqual(expected);
});
