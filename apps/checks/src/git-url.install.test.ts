import fs from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, expect, test, vi } from "vitest";
import { examplesIn } from "../../../scripts/readme-examples.js";
import { publishedPackages, readManifest, root } from "../../../scripts/workspace.js";
import {
  expectEntriesToLoad,
  expectExampleToRun,
  expectExampleToTypecheck,
  expectWorkingCommand,
} from "./assertions.js";
import { bundleForBrowser } from "./browser.js";
import { installedSize } from "./sizes.js";
import { cloneCheckout, emptyProject, entriesOf, run, scratchFolder } from "./support.js";

vi.setConfig({ testTimeout: 600_000, hookTimeout: 600_000 });

const scratch = scratchFolder();
const project = emptyProject(join(scratch, "project"));
const renamed = (text) => text.replaceAll("@windrow/", "windrow/");

const libraries = publishedPackages().filter(({ manifest }) => manifest.exports);
/** What a package needs and the root leaves to the user: frameworks and servers' drivers. */
const extrasOf = ({ manifest }) =>
  Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }).filter(
    (name) => !name.startsWith("@windrow/") && !readManifest(root).dependencies[name],
  );
// Only the runtime's subpath for tracing needs this.
const complete = libraries.filter((each) =>
  extrasOf(each).every((name) => name === "@opentelemetry/api"),
);
const plainEntries = (manifest) => entriesOf(manifest).filter((entry) => !entry.endsWith("/otel"));

beforeAll(async () => {
  const repository = await cloneCheckout(join(scratch, "repository"));
  await run(project, ["npm", "install", `git+${pathToFileURL(repository)}`]);
  console.table({ windrow: installedSize(project, "windrow") });
});

test("the command compacts a transcript", () => expectWorkingCommand(project));

test.each(complete)("$manifest.name is a subpath", async ({ path, manifest }) => {
  await expectEntriesToLoad(project, plainEntries(manifest).map(renamed));
  await expectExampleToRun(project, renamed(examplesIn(join(path, "README.md"))[0].code));
});

test("the subpaths have their types", async () => {
  const imports = complete
    .flatMap(({ manifest }) => plainEntries(manifest))
    .map((entry, index) => `export * as entry${index} from "${entry}";`);
  const [{ code }] = examplesIn(join(root, "packages/compaction/README.md"));
  const misuse = "// @ts-expect-error: a limit is a number\ncompact([], { maxTokens: true });";
  const program = renamed([...imports, code, misuse].join("\n"));
  await expectExampleToTypecheck(project, program, { withLibraries: true });
});

test("a subpath brings no Node built-in of another into a browser", async () => {
  const bundle = await bundleForBrowser(project, 'export { compact } from "windrow/compaction";');
  expect(bundle).toContain("compact");
});

test("it carries the licence and the notices", () => {
  const read = (file) => fs.readFileSync(join(project, "node_modules/windrow", file), "utf8");
  expect(read("LICENSE")).toContain("MIT");
  expect(read("dist/NOTICE")).toContain(
    fs.readFileSync(join(root, "packages/tokens/NOTICE"), "utf8"),
  );
});

test("the other subpaths load once the user has their framework or driver", async () => {
  const others = libraries.filter((each) => extrasOf(each).length > 0);
  for (const each of others)
    for (const name of extrasOf(each)) {
      // Borrowed from the checkout, as the tests of the tarballs already install them.
      const link = join(project, "node_modules", name);
      fs.mkdirSync(join(link, ".."), { recursive: true });
      if (!fs.existsSync(link)) fs.symlinkSync(join(each.path, "node_modules", name), link);
    }
  const entries = others.flatMap(({ manifest }) => entriesOf(manifest));
  await expectEntriesToLoad(project, entries.map(renamed));
});
