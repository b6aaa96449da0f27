import { expect, test } from "vitest";
import { parseFrontmatter } from "../index.js";

test.each([
  ["Bash(git add:*)", "Bash", ["Bash(git add:*)"]],
  ["Bash(git add:*), Read", "bash, Write", ["Bash(git add:*)"]],
  ["Read, Edit(docs/**)", "*", ["Read", "Edit(docs/**)"]],
  ["Bash(git add:*)", "Bash(git push:*)", []],
  ["mcp__a_b__get(x)", "mcp__ab__get", []],
  // The first would let Write through, which the second does not.
  ["Edit(docs/**)", "Edit", []],
])("the allow lists %j and %j leave %j, in either order", (one, other, expected) => {
  for (const [first, second] of [
    [one, other],
    [other, one],
  ]) {
    const text = `---\ntools: "${first}"\nallowed-tools: "${second}"\n---\nWork.`;
    expect(parseFrontmatter(text).frontmatter.allowedTools).toEqual(expected);
  }
});
