import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { allPackages, publishedPackages, readManifest, root } from "../../../scripts/workspace.js";
import { brokenLinks, run } from "./support.js";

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

test("the root has every dependency of the packages, but for Temporal's large SDK", () => {
  const missing = publishedPackages()
    .flatMap(({ manifest }) => Object.keys(manifest.dependencies ?? {}))
    .filter(
      (name) => !/^@(windrow|temporalio)\//.test(name) && !readManifest(root).dependencies[name],
    );
  expect(missing).toEqual([]);
});

test.each(publishedPackages())("$manifest.name says what it is and needs", ({ manifest }) => {
  const { license, type, engines } = readManifest(root);
  expect(manifest).toMatchObject({ license, type, engines, description: expect.any(String) });
  expect(manifest.keywords?.length).toBeGreaterThan(2);
});

test("every public error class has isInstance, which works across two installed copies", () => {
  const reports = publishedPackages()
    .filter(({ manifest }) => manifest.exports)
    .flatMap(({ folder, path }) =>
      fs.readdirSync(join(path, "api")).map((name) => read(`${folder}/api/${name}`)),
    );
  const classes = reports.join("").match(/^export class \w+ extends \w*Error \{$.*?^\}/gms);
  expect(classes.length).toBeGreaterThan(8);
  expect(classes.filter((text) => !text.includes("static isInstance("))).toEqual([]);
});

test("every private error class has isInstance too", () => {
  const sources = publishedPackages().flatMap(({ folder, path }) =>
    fs
      .readdirSync(join(path, "src"), { recursive: true })
      .filter((name) => /(?<!\.test)\.ts$/.test(name))
      .map((name) => read(`${folder}/src/${name}`)),
  );
  const classes = sources.join("").match(/class \w+ extends \w*Error \{$.*?^\}/gms);
  expect(classes.filter((text) => !text.includes("static isInstance("))).toEqual([]);
});

test("the checks depend on every published package, so that turbo builds them first", () => {
  const { devDependencies } = readManifest(join(root, "apps/checks"));
  for (const { manifest } of publishedPackages())
    expect(devDependencies).toHaveProperty([manifest.name]);
});

test("a misspelt script says so", async () => {
  await expect(run(root, ["npm", "run", "tset"])).rejects.toThrow("Missing script");
});

test("each relative link in the manual leads to a file", () => {
  const markdownIn = (folder, options) =>
    fs
      .readdirSync(join(root, folder), options)
      .filter((name) => name.endsWith(".md"))
      .map((name) => join(folder, name));
  const pages = [
    ...markdownIn("docs", { recursive: true }),
    ...[".", ...allPackages().map(({ folder }) => folder)].flatMap((folder) => markdownIn(folder)),
  ];
  expect(brokenLinks(root, pages)).toEqual([]);
});
