import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { scratch, windrow } from "../test-support/run.js";

const MOVE = "---\nargument-hint: [from] [to]\n---\nMove $1 to $2. !`ls`\n";

/** Returns a function that runs the command in `app/`, with `home/` as the user's folder. */
function setUp(files) {
  const root = scratch();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  const home = join(root, "home");
  const env = { ...process.env, HOME: home, USERPROFILE: home };
  return (...args) => windrow(["definitions", ...args], { cwd: join(root, "app"), env });
}

it("lists winners and what they shadow, and renders one", async () => {
  const run = setUp({ "app/.claude/commands/move.md": MOVE, "home/.claude/commands/move.md": "x" });
  const { stdout } = await run("list");
  expect(stdout).toMatch(/move +command +workspace .*\nmove +command +builtin .*\(shadowed\)/);
  expect(await run("render", "/move", "it's here", 'a "b"')).toEqual({
    status: 0,
    stdout: `Move it's here to a "b". !\`ls\`\n`,
    stderr: "",
  });
  expect(await run("render", "nope")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("no definition"),
  });
});

it("fails a check on an error, with its file and line, and checks the other files", async () => {
  const run = setUp({
    "app/.claude/commands/move.md": MOVE,
    "app/.claude/agents/half.md": "---\ntools: Read\n",
    "app/.claude/skills/pdf/SKILL.md": "---\ndescription: Reads files\nname: PDF\n---\nRead it.",
  });
  const { status, stdout } = await run("check");
  expect(status).toBe(1);
  expect(stdout).toMatch(/half\.md:1: error: .*never closes/);
  expect(stdout).toMatch(/SKILL\.md:3: error: "name"/);
  expect(stdout).toMatch(/ 2 +3 +\S+SKILL\.md/);
  expect(stdout).toContain("2 definitions, 2 errors, 1 warning");

  const strict = await run("check", "--strict", "--json", ".claude/commands");
  expect([strict.status, JSON.parse(strict.stdout)]).toMatchObject([1, { errors: 0, warnings: 1 }]);
  expect((await run("check", ".claude/commands")).status).toBe(0);
});

it("fails a check that finds nothing, and a wrong call", async () => {
  const run = setUp({ "app/notes.txt": "x" });
  expect(await run("check")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("no definitions"),
  });
  expect((await run("list", "--nope")).status).toBe(2);
});
