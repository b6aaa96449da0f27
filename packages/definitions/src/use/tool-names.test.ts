import { expect, test } from "vitest";
import { checkToolCall, parseDefinition } from "../index.js";

const allows = (header, name) =>
  checkToolCall(parseDefinition(".claude/agents/a.md", `---\n${header}\n---\nWork.`), { name })
    .allowed;

test.each([
  ["mcp__github__get_issue", "mcp__github__get-issue"],
  ["mcp__github__get_issue", "getIssue"],
  ["github/getIssue", "mcp__github__get_issue"],
  ["mcp__a_b__get", "mcp__ab__get"],
  ["mcp__my_server", "mcp__my-server__get"],
  ["mcp__my_server__*", "my-server/get"],
  ["mcp__my_*", "mcp__my-server__get"],
  ["mcp__*__get_issue", "mcp__github__get-issue"],
  ["mcp_github_*", "mcp__github__get"],
  ["web_*", "WebFetch"],
  ["*-issue", "get_issue"],
])("%s denies %s, but does not allow it", (rule, tool) => {
  expect(allows(`disallowed-tools: "${rule}"`, tool)).toBe(false);
  expect(allows(`tools: "${rule}"`, tool)).toBe(false);
});

test.each([
  ["mcp__git", "mcp__github__get"],
  ["mcp__git__*", "mcp__github__get"],
  ["mcp__github__get", "mcp__github__get_issue"],
  ["mcp__*", "Read"],
  ["*__*", "Read"],
])("a deny of %s leaves %s alone", (rule, tool) => {
  expect(allows(`disallowed-tools: "${rule}"`, tool)).toBe(true);
});
