import { describe, expect, test } from "vitest";
import { factsIn, recapOf, step, user } from "../../test-support/build.js";
import { effectOf, PROGRAMS } from "./programs.js";
import { readSteps } from "./steps.js";

const run = (command, result = "Exit code: 0") => step("bash", { command }, result);
const listed = async (...steps) =>
  factsIn(await recapOf(...steps))
    .files.map(({ status, path }) => `${status} ${path}`)
    .sort();

test.each(PROGRAMS)("a program that %s is known by %s", (effect, _, sample) =>
  expect(effectOf(readSteps(sample, "")[0])).toBe(effect),
);

describe("the lists of files", () => {
  test.each([
    ["echo FROM node > Dockerfile", ["changed Dockerfile"]],
    [
      "sed -i '' -e 's/a.py/b.py/' Makefile 'my notes.txt'",
      ["changed Makefile", "changed my notes.txt"],
    ],
    ["sed -i .bak s/a/b/ a.py", ["changed a.py"]],
    ["git -C web --no-pager rm a.py", ["removed web/a.py"]],
    ["pushd web && sudo -u www rm a.py", ["removed web/a.py"]],
    ["sudo rm -f old.ex", ["removed old.ex"]],
    ["git mv a.py lib/", ["changed lib/a.py", "removed a.py"]],
    ["cp template.env .env", ["changed .env"]],
    ["cd web && bash -lc 'echo 1 | tee ../n.txt'", ["changed n.txt"]],
    ["(cd a; rm x.py); rm y.py", ["removed a/x.py", "removed y.py"]],
    ["grep -rn main.py notes.md 2>/dev/null", ["read notes.md"]],
    ["type a.cs > src\\b.cs", ["changed src\\b.cs"]],
  ])("%s gives %j", async (command, files) => expect(await listed(run(command))).toEqual(files));

  test.each([
    "test -f a.py || echo 1 > a.py",
    "grep -q x . && sed -i s/x/y/ a.py; true",
    "if false; then rm a.py; fi",
    "clean() { rm a.py; }",
    "echo 'rm a.py > b.py'",
    "git restore --staged a.py",
    "git rm --cached a.py",
    "find . -name a.py",
    "make > /dev/null",
    "cat a.py 2>/dev/null || echo none",
    "rm -rf build",
    "pytest || exit 0\nrm a.py",
    'cd "$(mktemp -d)" && echo hi > a.py',
    "cp -t dest a.py b.py",
    "git rm -rn a.py",
    "Remove-Item a.py -WhatIf",
    "git checkout -b feat/node.js main",
    "DELETE FROM t WHERE age > limit",
    "rg --max-count 3 self.total src",
  ])("%s shows no file to be changed or read", async (command) =>
    expect(await listed(run(command))).toEqual([]),
  );

  test("a change is not claimed where its program complained", async () => {
    const result = "Exit code: 0\nrm: cannot remove 'a.py': Permission denied\ndone";
    expect(await listed(run("rm a.py; echo done", result))).toEqual([]);
  });

  test.each([
    ["set -e\npytest\nrm a.py\necho done", ""],
    ["git rm a.py && git commit -m x", "error: the file has local modifications"],
    ["pytest; sed -i s/1/2/ a.py; ls", "Timed out."],
    ["cat > x/a.py <<EOF\n1\nEOF\npython x/a.py", "(eval):1: no such file or directory"],
  ])("%j, which failed, shows no change", async (command, printed) =>
    expect(await listed(run(command, `Exit code 1\n${printed}`))).toEqual([]),
  );

  test("arguments that come as a list are only text", async () => {
    expect(await listed(run(["git", "commit", "-m", "Rename a -> b.py"]))).toEqual([]);
  });

  test("a file that may be back is not said to be removed", async () => {
    for (const command of ["git checkout .", "git reset --hard"])
      expect(await listed(run("rm a.py"), run(command))).toEqual([]);
  });

  test("a file that may be gone is in no list", async () => {
    expect(await listed(run("echo 1 > a.py"), run("rm a.py; ls", "b.py"))).toEqual([]);
  });

  test("a tool that states only failures has run a command for which it states none", async () => {
    const moved = run("mv a.py b.py && ls", "b.py");
    expect(await listed(moved)).toEqual([]);
    expect(await listed(moved, run("make", "Exit code 2"))).toEqual([
      "changed b.py",
      "removed a.py",
    ]);
  });

  test("a patch changes the files that it names, and one file has one name", async () => {
    const read = step("read_file", { path: "D:\\app\\a.py" }, "x = 1\ny = 2");
    const patch = run("patch -p1 < fix", "Exit code: 0\npatching file /d/app/a.py");
    expect(await listed(read, patch)).toEqual([expect.stringMatching(/^changed .*a.py$/)]);
  });

  test("a file that is made again is no longer removed", async () => {
    expect(await listed(run("rm a.py"), run("echo 1 > a.py"))).toEqual(["changed a.py"]);
  });
});

describe("a file's text", () => {
  const source = "limit = 30\nretries = 3";
  const read = step("read_file", { path: "/app/src/a.py" }, source);
  const script = `cat > t.py <<'EOF'\n${source}\nEOF\npython t.py`;

  test.each([
    "cp /tmp/saved.py /app/src/a.py",
    "cd src && perl -pi -e 's/30/60/' a.py",
    "git checkout src/a.py",
    "cd /app && git restore .",
    "rm -rf src",
    "[ -w src/a.py ] && sed -i s/30/60/ src/a.py; ls",
  ])("is forgotten after %s", async (command) =>
    expect((await recapOf(read, run(command))).recap).not.toContain("limit = 30"),
  );

  test.each([
    "git stash",
    "npx prettier --write src",
    "python -m black .",
    "npm run format",
    "sed -i s/30/60/ src/*.py",
    "git ls-files | xargs sed -i s/30/60/",
  ])("is marked after %s, in later recaps too", async (command) => {
    const first = await recapOf(read, run(command));
    for (const { recap } of [first, await recapOf(user(first.recap), run("ls"))])
      expect(recap).toContain(`<file-text path="/app/src/a.py" may-have-changed>\n${source}`);
    expect((await recapOf(user(first.recap), read)).recap).not.toContain("may-have-changed");
  });

  test.each(["npm test", "black --check .", "gofmt -w .", "git checkout -b fix", "rm -rf docs"])(
    "stands after %s",
    async (command) =>
      expect((await recapOf(read, run(command))).recap).toContain(`a.py">\n${source}`),
  );

  test("gains what is appended", async () => {
    const { recap } = await recapOf(read, run("cat >> src/a.py <<EOF\ndelay = 2\nEOF"));
    expect(recap).toContain(`${source}\n[…]\ndelay = 2\n`);
  });

  test("is known from a here-document, even if the next program fails", async () => {
    const { recap } = await recapOf(run(script, "Exit code 1\nNameError: x"));
    expect(recap).toContain(`<file-text path="t.py">\n${source}\n</file-text>`);
  });

  test("is quoted as the command's input where the file may not have been written", async () => {
    const { recap } = await recapOf(run(script, "Ei onnistunut"));
    expect(recap).not.toContain("<file");
    expect(recap).toMatch(/\| (?:… )?limit = 30/);
  });

  test.each([
    "cat > a.txt <<EOF\n$HOME\nEOF",
    "cat 2> a.txt <<EOF\nx\nEOF",
    "{ echo top; cat <<EOF\nx\nEOF\n} > a.txt",
  ])("is not taken from %j", async (command) =>
    expect((await recapOf(run(command))).recap).not.toContain("<file-text"),
  );
});

test.each([
  ["make && make check", "ok"],
  ["mkdir -p out; git log | head -3", "ok"],
  ["pytest -q; git status", "unknown"],
  ["make >/dev/null 2>&1 || true", "unknown"],
  ["./server &", "unknown"],
  ["! make", "unknown"],
])("with an exit code of 0, %s is %s", async (command, verdict) =>
  expect(factsIn(await recapOf(run(command))).events[0].outcome.verdict).toBe(verdict),
);

test("a command that passed in another folder does not mend a failure", async () => {
  const inFolder = (workdir, result) => step("shell", { command: "npm test", workdir }, result);
  const { recap } = await recapOf(
    inFolder("/r/api", "Exit code: 1"),
    inFolder("/r/web", "Exit code: 0"),
  );
  expect(recap).toContain("$ npm test (in r/api) → failed, exit 1\n$ npm test (in r/web) → ok");
});

test("a failure keeps its folder for the next recap", async () => {
  const inFolder = (workdir, result) => step("shell", { command: "make", workdir }, result);
  const first = user((await recapOf(inFolder("/r/api", "Exit code: 1"))).recap);
  const after = async (folder) => (await recapOf(first, inFolder(folder, "Exit code: 0"))).recap;
  expect(await after("/r/api")).toContain("worked later");
  expect(await after("/r/web")).not.toContain("worked later");
});

test.each([
  `(( 1${" + 1".repeat(20_000)} ))`,
  "f() ".repeat(20_000),
  "(".repeat(50_000),
  `${"a && ".repeat(20_000)}b`,
  `${"bash -c '".repeat(300)}ls`,
  `echo ${"$(".repeat(5000)}`,
  "Get-ChildItem | ForEach-Object { Remove-Item $_ }",
])("an odd command line is still one entry (%#)", async (command) =>
  expect(factsIn(await recapOf(run(command))).events).toHaveLength(1),
);
