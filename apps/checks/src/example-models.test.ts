import fs from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { allPackages, root } from "../../../scripts/workspace.js";

const HOSTED_MODEL = /\b(?:claude-[a-z]{1,12}|gpt|gemini)-\d[\w.-]*/g;

test("the manual's examples name only the hosted models in docs/example-models.json", () => {
  const docs = join(root, "docs");
  const listed = Object.values(
    JSON.parse(fs.readFileSync(join(docs, "example-models.json"), "utf8")),
  ).flat();
  const pages = [
    ...[root, ...allPackages().map(({ path }) => path)].map((folder) => join(folder, "README.md")),
    ...fs.readdirSync(docs).map((name) => join(docs, name)),
  ].filter((page) => page.endsWith(".md") && fs.existsSync(page));
  const named = pages.flatMap((page) => {
    const examples = fs
      .readFileSync(page, "utf8")
      .split(/^```.*$/m)
      .filter((_, at) => at % 2 === 1);
    const names = examples.join("\n").match(HOSTED_MODEL) ?? [];
    return names.map((name) => ({ name, page: relative(root, page) }));
  });
  expect(named.length).toBeGreaterThan(0);
  expect(named.filter(({ name }) => !listed.includes(name))).toEqual([]);
});
