import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, it } from "vitest";
import { DefinitionResolver } from "../index.js";
import { loadDefinitions, readBody } from "./index.js";

let root;
beforeEach(() => void (root = mkdtempSync(join(tmpdir(), "definitions-"))));
afterEach(() => rmSync(root, { recursive: true }));

const at = (path) => join(root, path);
function write(files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(at(path)), { recursive: true });
    if (Object.hasOwn(content, "link")) symlinkSync(at(content.link), at(path));
    else writeFileSync(at(path), content);
  }
}
const load = (options) => loadDefinitions({ project: at("app"), home: at("home"), ...options });
const slugs = ({ definitions }) => definitions.map(({ slug }) => slug);

it("finds each tool's files, up to the repository's root", async () => {
  write({
    ".claude/commands/above.md": "x",
    "app/.git/HEAD": "x",
    "app/.claude/skills/pdf/SKILL.md": "x",
    "app/.claude/skills/pdf/agents/resource.md": "x",
    "app/.claude/commands/git/save.md": "---\nname: ignored\n---\nx",
    "app/.claude/commands/README.md": "x",
    "app/.claude/agents/file.md": "---\nname: pdf\n---\nx",
    "app/.claude/rules/style.md": "x",
    "app/.cursor/rules/style.mdc": "x",
    "app/.github/agents/plan.agent.md": "---\nname: The Planner\n---\nx",
    "app/.gemini/commands/git/fix.toml": 'prompt = "x"',
    "app/web/.opencode/command/near.md": "x",
    "home/.codex/prompts/mine.md": "x",
  });
  const loaded = await load({ project: at("app/web") });
  expect(slugs(loaded)).toEqual([
    "pdf",
    "near",
    "git:save",
    "git:fix",
    "mine",
    "agent:pdf",
    "plan",
    "rule:style",
    "rule:style:2",
  ]);
  expect(loaded.diagnostics).toEqual([]);
});

it("ranks the project over the user, and a skill over a command", async () => {
  write({
    "app/.claude/commands/go.md": "command",
    "app/.agents/skills/go/SKILL.md": "skill",
    "home/.claude/skills/go/SKILL.md": "user",
    "kit/commands/go.md": "plugin",
    "kit/notes.md": "no definition",
  });
  const loaded = await load({
    tenantId: "t",
    folders: [{ path: at("kit"), tier: "plugin", prefix: "kit" }],
  });
  const winners = new DefinitionResolver(loaded.definitions).resolve({ tenantId: "t" });
  expect(winners.map(({ slug, sourceTier }) => `${slug} ${sourceTier}`)).toEqual([
    "go workspace",
    "kit:go plugin",
  ]);
  expect(await loaded.loadBody(winners[0].bodyRef)).toBe("skill");
});

it("takes no namespace from the folders above a named one", async () => {
  write({ "commands/app/mine/go.md": "x" });
  const { definitions } = await load({ project: false, folders: [at("commands/app/mine")] });
  expect(definitions).toMatchObject([{ slug: "go" }]);
});

it("takes all Markdown in a named folder, but for a plugin's documentation", async () => {
  write({
    "all/web/a.md": "x",
    "all/kit/commands/b.md": "x",
    "all/kit/docs/c.md": "x",
    "d.json": "x",
  });
  const loaded = await load({ project: false, folders: [at("all"), at("d.json")] });
  expect(slugs(loaded)).toEqual(["b", "a"]);
  expect(loaded.diagnostics).toMatchObject([{ severity: "error", path: at("d.json") }]);
});

it("lets no misplaced skill file hide its neighbours", async () => {
  write({
    "app/.claude/commands/go.md": "x",
    "app/.claude/commands/skill.md": "x",
    "app/.claude/skills/SKILL.md": "x",
    "app/.claude/skills/pdf/SKILL.md": "x",
  });
  expect(slugs(await load())).toEqual(["skills", "pdf", "go", "skill"]);
});

it("reads a body when asked, and a header of any length", async () => {
  const header = `---\ndescription: ${"é".repeat(9000)}\ntools: Read\n---\n`;
  write({
    "app/.claude/agents/a.md": `${header}old`,
    "app/.claude/agents/b.md": `---\ntools: Read\n---\n${"é".repeat(9000)}`,
  });
  const { definitions, loadBody } = await load();
  expect(definitions.map(({ frontmatter }) => frontmatter.allowedTools)).toEqual([
    ["Read"],
    ["Read"],
  ]);
  write({ "app/.claude/agents/a.md": `${header}new` });
  expect(await loadBody(definitions[0].bodyRef)).toBe("new");
});

it("follows links once, and loses no file to a bad one", async () => {
  write({
    "shared/pdf/SKILL.md": "x",
    "private.md": "x",
    "app/.claude/skills/pdf": { link: "shared/pdf" },
    "app/.agents/skills": { link: "app/.claude/skills" },
    "app/.claude/skills/loop": { link: "app/.claude/skills" },
    "app/.claude/commands/big.md": "x".repeat(2 ** 20 + 1),
    "app/.claude/commands/dangling.md": { link: "nowhere" },
    "app/.claude/commands/good.md": "x",
    "app/.claude/commands/leak.md": { link: "private.md" },
    "app/.claude/commands/open.md": "---\ntools: Read",
    "app/.claude/commands/wide.md": Buffer.from("\uFEFFtext", "utf16le"),
  });
  const loaded = await load();
  expect(slugs(loaded)).toEqual(["pdf", "good"]);
  expect(loaded.diagnostics.map(({ code }) => code).sort()).toEqual([
    "not_text",
    "outside_folder",
    "outside_folder",
    "too_large",
    "unclosed_frontmatter",
    "unreadable",
  ]);
});

it.each(["app/.claude", "app/.claude/commands", "app/.claude/commands/more"])(
  "loads no private file through a link at %s, unless its folder is named",
  async (link) => {
    write({ "notes/commands/diary.md": "x", [link]: { link: "notes" } });
    const loaded = await load();
    expect(slugs(loaded)).toEqual([]);
    expect(loaded.diagnostics).toMatchObject([
      { severity: "error", message: expect.stringMatching(/not loaded.*notes/) },
    ]);
    expect(slugs(await load({ folders: [at("notes")] }))).toEqual(["diary"]);
  },
);

it("follows the user's own links, and links within the project, with no warning", async () => {
  write({
    "dotfiles/mine.md": "x",
    "home/.claude/commands": { link: "dotfiles" },
    "app/tools/ours.md": "x",
    "app/.claude/commands": { link: "app/tools" },
  });
  const loaded = await load();
  expect([slugs(loaded), loaded.diagnostics]).toEqual([["ours", "mine"], []]);
});

it.each([
  ["\uFEFFpolicy:\r\n  allow_implicit_invocation: false\r\n", false, 0],
  ["policy:\n  allow_implicit_invocation: true", true, 0],
  ["interface:\n  display_name: Ship", true, 0],
  ["policy: [", false, 1],
])("reads Codex's policy %j", async (policy, modelInvocable, faults) => {
  write({
    "app/.agents/skills/ship/SKILL.md": "x",
    "app/.agents/skills/ship/agents/openai.yaml": policy,
  });
  const { definitions, diagnostics } = await load();
  expect(definitions).toMatchObject([{ frontmatter: { modelInvocable } }]);
  expect(diagnostics).toHaveLength(faults);
});

it("lets no lower tier through where a file fails to load", async () => {
  write({
    "home/.claude/agents/audit.md": "---\ndescription: Has every tool\n---\nx",
    "home/.claude/commands/linked.md": "x",
    "home/.claude/commands/wide.md": "x",
    "home/.claude/commands/mine.md": "---\nnever: closes",
    "home/.claude/rules/style.md": "x",
    "app/.claude/agents/other-name.md": "---\nname: audit\ntools: Read\n",
    "app/.claude/commands/linked.md": { link: "nowhere" },
    "app/.claude/commands/wide.md": Buffer.from("\uFEFFtext", "utf16le"),
    "app/.claude/commands/mine.md": "x",
    "app/.claude/rules/style.md": "---\nnever: closes",
  });
  const { definitions, diagnostics } = await load();
  const shown = new DefinitionResolver(definitions).resolve({ tenantId: "local" });
  expect(shown.map(({ bodyRef }) => bodyRef)).toEqual([
    at("app/.claude/commands/mine.md"),
    at("home/.claude/rules/style.md"),
  ]);
  expect(diagnostics).toHaveLength(5);
});

it("keeps a bodyRef and a resource inside their folder", async () => {
  write({
    "private.md": "x",
    "app/.claude/skills/a/SKILL.md": "---\nname: a\n---\nbody",
    "app/.claude/skills/a/docs/more.md": "more",
    "app/.claude/skills/a/link.md": { link: "private.md" },
    "app/.claude/skills/ab/other.md": "x",
  });
  const { definitions, loadBody, readResource } = await load();
  const [{ bodyRef }] = definitions;
  const outside = { code: "outside_folder" };
  expect(await readResource(bodyRef, "docs/more.md")).toBe("more");
  expect(await readBody(dirname(bodyRef), "SKILL.md")).toBe("body");
  for (const path of ["../ab/other.md", "../missing", at("private.md"), "link.md"]) {
    await expect(readResource(bodyRef, path)).rejects.toMatchObject(outside);
    await expect(readBody(dirname(bodyRef), path)).rejects.toMatchObject(outside);
  }
  await expect(loadBody(at("private.md"))).rejects.toMatchObject(outside);
  rmSync(bodyRef);
  symlinkSync(at("private.md"), bodyRef);
  await expect(loadBody(bodyRef)).rejects.toMatchObject(outside);
});

it("names a project that does not exist", async () => {
  await expect(load()).rejects.toThrow(/app: .*no such file/);
});
