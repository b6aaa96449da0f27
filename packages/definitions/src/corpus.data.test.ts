import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { parseDefinition, renderDefinition } from "./index.js";

const read = (path) => readFileSync(join(process.env.WINDROW_DATA, "definitions", path), "utf8");
const files = Object.entries(JSON.parse(read("expected.json"))).map(([path, expected]) => {
  return { path, expected, parsed: parseDefinition(path, read(path)) };
});

it("reads every real file's values", () => {
  expect(files.length).toBeGreaterThan(0);
  for (const { path, expected, parsed } of files) {
    const { hasFrontmatter, ...values } = expected;
    expect({ ...parsed.frontmatter, kind: parsed.kind }, path).toMatchObject(values);
  }
});

it("changes nothing but placeholders when it renders with no arguments", () => {
  const all = /\$ARGUMENTS(?![\w[])/g;
  const placeholders = {
    claude: all,
    opencode: all,
    gemini: /\{\{args\}\}/g,
    pi: /\$@|\$ARGUMENTS/g,
  };
  for (const { path, parsed } of files) {
    const own = placeholders[parsed.dialect];
    expect(renderDefinition(parsed, ""), path).toBe(
      own ? parsed.body.replace(own, "") : parsed.body,
    );
  }
});

it.each(JSON.parse(read("cases.json")))("$id", ({ file, text, args = "", ...wanted }) => {
  if (wanted.expectError) {
    expect(() => parseDefinition(file, text)).toThrow(wanted.expectError);
    return;
  }
  const parsed = parseDefinition(file, text);
  const { allowedTools, noTools } = parsed.frontmatter;
  expect({
    ...parsed.frontmatter,
    allowedTools: allowedTools.length > 0 || noTools ? allowedTools : null,
    body: parsed.body,
    rendered: renderDefinition(parsed, args),
  }).toMatchObject(wanted.expect);
});
