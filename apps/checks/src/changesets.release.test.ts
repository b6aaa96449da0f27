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
  fs.appendFileSync(join(clone, ".npmrc"), registry.npmrc);
  // Nothing may be published unless npm is sure to send it to loopback.
  expect(await run(clone, ["npm", "config", "get", "@windrow:registry"])).toContain(registry.url);
});
afterAll(() => registry?.stop());

/** Does what the release workflow does. Returns the names of the packages that moved. */
async function release(changeset, { rebuild = [] } = {}) {
  writeFiles(clone, { ".changeset/change.md": changeset });
  const [before, tagsBefore] = [versions(), await tags()];
  await run(clone, ["npm", "run", "changeset", "--", "version"]);
  await commitAll(clone);

  // Building again would take minutes, so the checkout lends its build. The command's holds its
  // version, and is made afresh.
  const built = { WINDROW_BUILT: "1" };
  if (!fs.existsSync(join(clone, "packages/tokens/dist"))) {
    await run(clone, ["node", "-e", "require('./scripts/workspace.js').install()"]);
    for (const { folder, path } of publishedPackages())
      fs.cpSync(join(path, "dist"), join(clone, folder, "dist"), { recursive: true });
  }
  if (rebuild.length > 0) await run(clone, ["npm", "run", "build", "--", ...rebuild], built);
  const github = { GITHUB_SERVER_URL: "https://git.example", GITHUB_REPOSITORY: "team/windrow" };
  await run(clone, ["npm", "run", "release"], { ...built, ...github });

  const after = versions();
  for (const [name, version] of Object.entries(after))
    expect((await published(name))["dist-tags"]?.latest, name).toBe(version);
  const moved = Object.keys(after).filter((name) => after[name] !== before[name]);
  const newTags = (await tags()).filter((tag) => !tagsBefore.includes(tag));
  expect(newTags).toEqual(expect.arrayContaining(moved.map((name) => `${name}@${after[name]}`)));
  return moved.sort();
}

const changeTo = (bump) => `---\n"${TOKENS}": ${bump}\n---\n\nA ${bump} change, for the test.\n`;

test("the pending changesets release every package, with what provenance needs", async () => {
  await release(changeTo("patch"));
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
  expect(await release(changeTo("patch"))).toEqual([TOKENS]);
  const changelog = fs.readFileSync(join(clone, "packages/tokens/CHANGELOG.md"), "utf8");
  expect(changelog).toContain(`## ${versions()[TOKENS]}`);
});

test("a breaking change to tokens moves just the packages that depend on it", async () => {
  const dependants = manifests()
    .filter(({ dependencies }) => dependencies?.[TOKENS])
    .map(({ name }) => name);
  const breaking = versions()[TOKENS].startsWith("0.") ? "minor" : "major";
  const moved = await release(changeTo(breaking), { rebuild: ["cli"] });

  expect(moved).toEqual([TOKENS, ...dependants].sort());
  expect(moved).toContain("@windrow/compaction");
  expect(moved).not.toContain("@windrow/messages");
});

test("a release that is run again publishes nothing", async () => {
  expect(await run(clone, ["npm", "run", "release"])).toContain("no new version");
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
  const version = await run(project, [join(project, "node_modules/.bin/windrow"), "--version"]);
  expect(version).toContain(readManifest(join(clone, "apps/cli")).version);

  const readme = join(project, "node_modules/@windrow/compaction/README.md");
  await expectExampleToRun(project, examplesIn(readme)[0].code);
  expect(fs.readFileSync(readme, "utf8")).toContain(
    "(https://git.example/team/windrow/blob/HEAD/docs/compaction.md)",
  );
});
