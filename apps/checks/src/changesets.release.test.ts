// One story, in order: the pending release, then a patch to tokens, then a breaking change to it.
import fs from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { examplesIn } from "../../../scripts/readme-examples.js";
import { publishedPackages, readManifest } from "../../../scripts/workspace.js";
import { expectExampleToRun, expectWorkingCommand } from "./assertions.js";
import { startRegistry } from "./registry.js";
import {
  cloneCheckout,
  commitAll,
  emptyProject,
  run,
  scratchFolder,
  writeFiles,
} from "./support.js";

vi.setConfig({ testTimeout: 600_000, hookTimeout: 600_000 });

const TOKENS = "@windrow/tokens";
const scratch = scratchFolder();
const clone = join(scratch, "clone");
let registry;

const manifests = () => publishedPackages(clone).map(({ manifest }) => manifest);
const versions = () => Object.fromEntries(manifests().map(({ name, version }) => [name, version]));
const published = async (name) => (await fetch(`${registry.url}${name}`)).json();
const tags = async () => (await run(clone, ["git", "tag"])).split("\n").filter(Boolean);

beforeAll(async () => {
  registry = await startRegistry(join(scratch, "registry"));
  await cloneCheckout(clone);
  const filters = publishedPackages().map(({ manifest }) => `--filter=${manifest.name}...`);
  await run(clone, [
    "npx",
    "--yes",
    readManifest(clone).packageManager,
    "install",
    "--frozen-lockfile",
    "--filter=.",
    ...filters,
  ]);

  // From here on every registry is the one on loopback, so nothing can be published elsewhere.
  fs.appendFileSync(join(clone, ".npmrc"), `${registry.npmrc}registry=${registry.url}\n`);
  expect(await npm(["exec", "--", "pnpm", "config", "get", "@windrow:registry"])).toContain(
    registry.url,
  );
});
afterAll(() => registry?.stop());

/** Runs npm in the clone as the release workflow does. */
function npm(args) {
  return run(clone, ["npm", ...args], {
    npm_config_cache: join(scratch, "cache"),
    npm_config_registry: registry.url,
    "npm_config_@windrow:registry": registry.url,
    GITHUB_SERVER_URL: "https://git.example",
    GITHUB_REPOSITORY: "team/windrow",
  });
}

/** Applies the pending changesets and this one. Returns the names of the packages that moved. */
async function version(changeset) {
  writeFiles(clone, { ".changeset/change.md": changeset });
  const before = versions();
  await npm(["run", "changeset", "--", "version"]);
  await commitAll(clone);
  return Object.keys(before)
    .filter((name) => versions()[name] !== before[name])
    .sort();
}

async function expectAllPublished() {
  for (const [name, version] of Object.entries(versions())) {
    expect((await published(name))["dist-tags"]?.latest, name).toBe(version);
    expect(await tags()).toContain(`${name}@${version}`);
  }
}

const changeTo = (bump) => `---\n"${TOKENS}": ${bump}\n---\n\nA ${bump} change, for the test.\n`;

test("a package that has no version yet stops the release", async () => {
  const file = join(clone, "packages/tokens/package.json");
  const text = fs.readFileSync(file, "utf8");
  fs.writeFileSync(file, JSON.stringify({ ...JSON.parse(text), version: "0.0.0" }));
  await expect(npm(["run", "release"])).rejects.toThrow("has no version yet");
  fs.writeFileSync(file, text);
});

test("the pending changesets release every package, with what provenance needs", async () => {
  await version(changeTo("patch"));
  await npm(["run", "release"]);
  await expectAllPublished();
  for (const { folder, manifest } of publishedPackages(clone)) {
    const { repository, dependencies } = (await published(manifest.name)).versions[
      manifest.version
    ];
    const url = "git+https://git.example/team/windrow.git";
    expect(repository).toEqual({ type: "git", url, directory: folder });
    expect(JSON.stringify(dependencies ?? {})).not.toMatch(/workspace:|catalog:/);
  }
});

test("a patch to tokens moves nothing else", async () => {
  expect(await version(changeTo("patch"))).toEqual([TOKENS]);
  // The build would take a minute and change nothing.
  await npm(["run", "changeset", "--", "publish"]);
  await expectAllPublished();
  const changelog = fs.readFileSync(join(clone, "packages/tokens/CHANGELOG.md"), "utf8");
  expect(changelog).toContain(`## ${versions()[TOKENS]}`);
});

test("the published set installs together, each package once, and runs", async () => {
  const project = writeFiles(emptyProject(join(scratch, "user")), { ".npmrc": registry.npmrc });
  // Temporal's SDK is large, and the tests of the tarballs already install it.
  await run(project, ["npm", "install", "--legacy-peer-deps", ...Object.keys(versions())]);

  const found = JSON.parse(await run(project, ["npm", "query", '[name^="@windrow/"]']));
  expect(found.map(({ name, version }) => [name, version]).sort()).toEqual(
    Object.entries(versions()).sort(),
  );
  await expectWorkingCommand(project);
  const printed = await run(project, [join(project, "node_modules/.bin/windrow"), "--version"]);
  expect(printed).toContain(readManifest(join(clone, "apps/cli")).version);

  const readme = join(project, "node_modules/@windrow/compaction/README.md");
  await expectExampleToRun(project, examplesIn(readme)[0].code);
  expect(fs.readFileSync(join(readme, "../LICENSE"), "utf8")).toContain("MIT");
});

test("a breaking change to tokens moves just the packages that depend on it", async () => {
  const dependants = manifests()
    .filter(({ dependencies }) => dependencies?.[TOKENS])
    .map(({ name }) => name);
  const breaking = versions()[TOKENS].startsWith("0.") ? "minor" : "major";
  const moved = await version(changeTo(breaking));

  expect(moved).toEqual([TOKENS, ...dependants].sort());
  expect(moved).toContain("@windrow/compaction");
  expect(moved).not.toContain("@windrow/messages");
});
