import fs from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { examplesIn } from "../../../scripts/readme-examples.js";
import { publishedPackages, withSiblings } from "../../../scripts/workspace.js";
import {
  expectEntriesToLoad,
  expectExampleToRun,
  expectExampleToTypecheck,
  expectWorkingCommand,
} from "./assertions.js";
import { bundleForBrowser, runInChromium } from "./browser.js";
import { bundledSize, installedSize } from "./sizes.js";
import { brokenLinks, emptyProject, entriesOf, run, scratchFolder } from "./support.js";
import { tarballOf } from "./tarball-of.js";

// These talk to a server through its Node driver.
const NODE_ONLY = ["@windrow/store-postgres", "@windrow/temporal"];

vi.setConfig({ testTimeout: 600_000, hookTimeout: 600_000 });

const scratch = scratchFolder();
const sizes = {};
afterAll(() => console.table(sizes));

describe.each(publishedPackages())("$manifest.name, from its tarball", (each) => {
  const { folder, path, manifest } = each;
  const { name, peerDependencies = {}, peerDependenciesMeta = {}, devDependencies } = manifest;
  const project = emptyProject(join(scratch, folder));
  const installed = join(project, "node_modules", name);
  const optionalPeers = Object.keys(peerDependencies).filter(
    (peer) => peerDependenciesMeta[peer]?.optional,
  );
  // At the versions that the package's own tests use.
  const addPeers = async (peers) => {
    const specs = peers.map((peer) => `${peer}@${devDependencies[peer]}`);
    if (specs.length > 0) await run(project, ["npm", "install", ...specs]);
  };

  beforeAll(async () => {
    await run(project, ["npm", "install", ...withSiblings([each]).map(tarballOf)]);
    sizes[name] = installedSize(project, name);
  });

  test("carries its licence, and the pages that its README links to", () => {
    const read = (file) => fs.readFileSync(join(installed, file), "utf8");
    expect(read("LICENSE")).toContain("MIT");
    if (fs.existsSync(join(path, "NOTICE")))
      expect(read("NOTICE")).toBe(fs.readFileSync(join(path, "NOTICE"), "utf8"));
    for (const [, link] of read("README.md").matchAll(/\]\(((?:\.\.\/)*docs\/[^)#]+)/g))
      expect(read(link)).toMatch(/^# /);
  });

  test("has no link or image that leads to a missing file", () => {
    const pages = fs
      .readdirSync(installed, { recursive: true })
      .filter((file) => /^(README|docs.*)\.md$/.test(file));
    expect(brokenLinks(installed, pages)).toEqual([]);
  });

  if (manifest.bin) test("compacts a transcript", () => expectWorkingCommand(project));

  if (manifest.exports) {
    test("runs its README's first example under import, require and tsc", async () => {
      const [{ code }] = examplesIn(join(installed, "README.md"));
      expect(code).toContain(`"${name}`);
      const peers = optionalPeers.filter((peer) => RegExp(`from "${peer}["/]`).test(code));
      await addPeers(peers);
      await expectExampleToRun(project, code);
      // The frameworks' and drivers' own declarations are not ours to mend.
      const withLibraries = peers.length === 0 && !NODE_ONLY.includes(name);
      await expectExampleToTypecheck(project, code, { withLibraries });
    });

    test("loads every entry under import and require", async () => {
      await addPeers(optionalPeers);
      await expectEntriesToLoad(project, entriesOf(manifest));
    });
  }

  if (manifest.exports?.["."] && !NODE_ONLY.includes(name))
    test("bundles for a browser with no Node built-in", async () => {
      const entries = name === "@windrow/tokens" ? entriesOf(manifest) : [name];
      for (const entry of entries) {
        const bundle = await bundleForBrowser(project, `export * from "${entry}";`);
        sizes[entry] = { ...sizes[entry], ...bundledSize(bundle) };
      }
      const withDisk = bundleForBrowser(project, `export * from "${name}"; import "node:fs";`);
      await expect(withDisk).rejects.toThrow('Could not resolve "node:fs"');
    });

  if (name === "@windrow/compaction")
    test("compacts in Chromium", async () => {
      const imports = `import { compact } from "@windrow/compaction";
        import { openaiChat } from "@windrow/messages";`;
      const alone = await bundleForBrowser(project, `${imports} export { compact, openaiChat };`);
      sizes["compact and openaiChat alone"] = bundledSize(alone);

      const body = await runInChromium(
        project,
        `${imports}
        import { countTokens } from "@windrow/tokens/o200k";
        const history = [{ role: "user", content: "Never touch vendor/." }];
        for (let page = 1; page <= 60; page++) {
          history.push({ role: "assistant", content: \`Page \${page} is in order. \`.repeat(100) });
          history.push({ role: "user", content: "Go on." });
        }
        const { messages } = await compact(history, { format: openaiChat, maxTokens: 4000 });
        const count = (list) => list.reduce((sum, { content }) => sum + countTokens(content), 0);
        document.body.textContent = JSON.stringify({
          browser: navigator.userAgent,
          before: count(history),
          after: count(messages),
          remembers: JSON.stringify(messages).includes("Never touch vendor/."),
        });`,
      );
      expect(body).toContain("HeadlessChrome");
      const { before, after, remembers } = JSON.parse(body);
      expect(before).toBeGreaterThan(40_000);
      expect(after).toBeLessThanOrEqual(4000);
      expect(remembers).toBe(true);
    });
});
