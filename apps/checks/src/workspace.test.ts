import fs from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { publishedPackages, readManifest, root } from "../../../scripts/workspace.js";
import { run } from "./support.js";

const read = (file) => fs.readFileSync(join(root, file), "utf8");

test("the lockfile names no registry host and no path of a machine", () => {
  const lines = read("pnpm-lock.yaml").split("\n");
  const located = /:\/\/|tarball:|\b(file|link):(\/|~|[A-Z]:|(\.\.\/){3})/;
  // A deprecation notice is its author's prose, and may hold a link.
  expect(lines.filter((line) => located.test(line) && !/^ +deprecated:/.test(line))).toEqual([]);
});

test("the root, which is what a git URL installs, repeats the packages' own ranges", () => {
  const { catalog } = parse(read("pnpm-workspace.yaml"));
  for (const [name, range] of Object.entries(readManifest(root).dependencies)) {
    const ranges = publishedPackages()
      .flatMap(({ manifest }) => manifest.dependencies?.[name] ?? [])
      .map((wanted) => (wanted === "catalog:" ? catalog[name] : wanted));
    expect([...new Set(ranges)], name).toEqual([range]);
  }
});

test.each(publishedPackages())("$manifest.name says what it is and needs", ({ manifest }) => {
  const { license, type, engines } = readManifest(root);
  expect(manifest).toMatchObject({ license, type, engines, description: expect.any(String) });
});

test("each relative link in the manual leads to a file", async () => {
  const listed = await run(root, ["git", "ls-files", "*.md", ":!*fixtures/*", ":!*samples/*"]);
  const broken = listed
    .trim()
    .split("\n")
    .flatMap((page) => {
      const prose = read(page).replace(/^```.*?^```|`[^`\n]*`/gms, "");
      return [...prose.matchAll(/\]\((?![a-z]+:|#)([^\s)#]+)/g)]
        .filter(([, link]) => !fs.existsSync(join(root, dirname(page), link)))
        .map(([, link]) => `${page}: ${link}`);
    });
  expect(broken).toEqual([]);
});
