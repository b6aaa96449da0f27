import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { checkToolCall, matchesPaths, renderListing } from "../index.js";

describe("checkToolCall", () => {
  const allows = (rule, name, input, options) =>
    checkToolCall(
      { kind: "agent", frontmatter: { allowedTools: [rule] } },
      { name, input },
      options,
    ).allowed;
  const denies = (rule, name, input, options) =>
    !checkToolCall(
      { frontmatter: { allowedTools: ["*"], disallowedTools: [rule] } },
      { name, input },
      options,
    ).allowed;

  it("limits an agent or a fork, and only informs of an inline skill", () => {
    const frontmatter = { allowedTools: ["Read"] };
    const call = { name: "write" };
    expect(checkToolCall({ frontmatter }, call)).toMatchObject({ allowed: true, expected: false });
    expect(checkToolCall({ frontmatter }, { name: "read" })).toMatchObject({ expected: true });
    expect(checkToolCall({ frontmatter }, call, { limitInline: true }).allowed).toBe(false);
    expect(
      checkToolCall({ frontmatter: { ...frontmatter, executionMode: "fork" } }, call).reason,
    ).toMatch(/not covered.*Read/);
    expect(checkToolCall({ kind: "agent", frontmatter: {} }, call).allowed).toBe(true);
    expect(checkToolCall({ kind: "agent", frontmatter: { noTools: true } }, call).allowed).toBe(
      false,
    );
  });

  it.each([
    ["Read", "read", true],
    ["Read", "read_file", true],
    ["Read", "reader", false],
    ["WebFetch", "web_fetch", true],
    ["edit/editFiles", "Edit", true],
    ["mcp__x__*", "mcp__x__get", true],
    ["mcp__x", "mcp__x__get", true],
    ["mcp__x", "mcp__xy__get", false],
    ["x/*", "mcp__x__get", true],
    ["Read", "mcp__x__read", false],
    ["Read", "mcp__search__read", false],
    ["*", "any", true],
  ])("matches the name %s to %s: %s", (rule, name, expected) => {
    expect([allows(rule, name), denies(rule, name)]).toEqual([expected, expected]);
  });

  it.each([
    ["git add", true],
    ["git  add -A && git commit -m 'a; $(b)' 2>&1", true],
    ['git commit -m "a | b"', true],
    ["git add a \\\n  b # both", true],
    ['# stage\ngit \\\n add "${HOME}/a"', true],
    ["\"git\" 'add' a", true],
    ['"git add" a', false],
    ["git add \\ #; rm x", false],
    ["git add . # note\nrm x", false],
    ['git add "$\\\n(rm x)"', false],
    ['git add "${a:-$(rm x)}"', false],
    ["git add\\\nx", false],
    ["git addx", false],
    ["git add . && rm x", false],
    ["git add .; rm x", false],
    ["git add . | sh", false],
    ["git add . & rm x", false],
    ["git add .\nrm x", false],
    ["git add $(rm x)", false],
    ['git add "`rm x`"', false],
    ["git add . > f", false],
    ["git add <(rm x)", false],
    ["git add \\'; rm x; \\'", false],
    ["git add # '\nrm x\n'", false],
    ["git add $'\\''; rm x #'", false],
    ["A=1 git add", false],
    ["", false],
  ])("allows %j: %s", (command, expected) => {
    expect(allows("Bash(git add:*, git commit:*)", "bash", { command })).toBe(expected);
  });

  it.each([
    ["rm x", true],
    ["ls && rm x", true],
    ["echo $(rm x)", true],
    ["/bin/rm x", true],
    ["'r'm\tx", true],
    ["A=1 sudo rm x", true],
    ["sh -c 'rm x'", true],
    ["ls | xargs rm", true],
    ["echo 'rm x' | bash", true],
    ["echo 'rm x' | shasum", false],
    ["rmdir x", false],
    ["git rm x", false],
  ])("denies %j: %s", (command, expected) => {
    expect(denies("Bash(rm:*)", "Bash", { command })).toBe(expected);
  });

  it.each([
    ["git push:*", "git -C app push", true],
    ["git push:*", "sudo git --no-pager push origin", true],
    ["git push:*", "git stash push", false],
    ["git push --force:*", "git -C app push origin main --force", true],
    ["git push --force:*", "git push origin main", false],
  ])("denies %s wherever the options stand, in %j: %s", (pattern, command, expected) => {
    expect(denies(`Bash(${pattern})`, "Bash", { command })).toBe(expected);
  });

  it("says why a command that starts well is refused", () => {
    const definition = { kind: "agent", frontmatter: { allowedTools: ["Bash(git:*)"] } };
    const reason = (input) => checkToolCall(definition, { name: "bash", input }).reason;
    expect(reason('git commit -m "$(date)"')).toContain("no substitution");
    expect(reason("ls")).not.toContain("no substitution");
  });

  it.each([
    ["copilot", "edit", "Write", true],
    ["copilot", "search", "Glob", true],
    ["copilot", "web", "web_fetch", true],
    ["copilot", "read", "Write", false],
    ["opencode", "edit", "apply_patch", true],
    ["opencode", "subagent", "Task", true],
    ["claude", "Edit", "Write", false],
  ])("in %s, %s covers %s: %s", (dialect, rule, name, expected) => {
    const allowed = (frontmatter) =>
      checkToolCall({ kind: "agent", dialect, frontmatter }, { name }).allowed;
    expect(allowed({ allowedTools: [rule] })).toBe(expected);
    expect(allowed({ disallowedTools: [rule] })).toBe(!expected);
  });

  it("finds the subject in any shape of input", () => {
    for (const input of [
      "git push",
      { cmd: "git push" },
      { command: "git", args: ["push"] },
      { command: ["git", "push"] },
      { argv: ["git", "push"] },
      { job: { line: "git push" } },
    ]) {
      expect([
        allows("Bash(git push)", "shell", input),
        denies("Bash(git push)", "shell", input),
      ]).toEqual([true, true]);
    }
    expect([allows("Bash(ls)", "bash", {}), denies("Bash(ls)", "bash", {})]).toEqual([false, true]);
    expect(allows("Bash(cut -d, -f1:*)", "bash", "cut -d, -f1 x")).toBe(true);
    const definition = { frontmatter: { disallowedTools: ["Bash"] } };
    expect(checkToolCall(definition, { name: "run", aliases: ["Bash"] }).allowed).toBe(false);
    expect(denies("mcp__x__drop", "drop")).toBe(true);
  });

  it("resolves a path before it matches", () => {
    const read = (rule, path) => allows(rule, "read", { path }, { root: "/app" });
    expect(
      ["src/a.ts", "./src/a.ts", "/app/src/a.ts"].map((path) => read("Read(src/**)", path)),
    ).toEqual([true, true, true]);
    expect(
      ["src/../.env", "/etc/src/a", "../src/a"].map((path) => read("Read(src/**)", path)),
    ).toEqual([false, false, false]);
    expect([
      read("Read(**)", "/etc/hosts"),
      read("Read(//etc/*)", "/etc/hosts"),
      read("Read(//etc)", "/x/etc"),
    ]).toEqual([false, true, false]);
    for (const file_path of [".env", "a/../.ENV", "/app/.env", "../.env"]) {
      expect(denies("Read(./.env)", "Read", { file_path })).toBe(true);
    }
    expect(denies("Read(secrets/*)", "read", { path: "secrets/prod/db" })).toBe(true);
    expect(denies("Edit(*.key)", "write", { path: "a.key", content: "" })).toBe(true);
    expect(denies("Edit(*.key)", "write", { path: "a.txt", content: "a.key" })).toBe(false);
  });

  it("matches a domain by its host, and honours a deny's exceptions", () => {
    const urls = ["https://docs.a.test/x", "https://a.test.b.test", "https://a.test@b.test"];
    expect(urls.map((url) => allows("WebFetch(domain:a.test)", "fetch", { url }))).toEqual([
      true,
      false,
      false,
    ]);
    const lines = ["tsc", "git log", "tsc; ls", "ls"];
    expect(lines.map((line) => denies("bash(!tsc, !git *)", "bash", line))).toEqual([
      false,
      false,
      true,
      true,
    ]);
  });
});

it.each([
  [[], "a", true],
  [["*.py"], "deep/a.py", true],
  [["src/*.ts"], "src/a/b.ts", false],
  [["src/**/*.{ts,tsx}"], ".\\src\\a.tsx", true],
  [["docs/"], "docs/a/b.md", true],
  [["**.go"], "a/b.go", true],
  [["**/*.yml"], ".github/a.yml", true],
  [["app/(auth)/**"], "app/(auth)/a", true],
  [["app/[id]/**"], "app/[id]/a", true],
  [["**", "!*.md"], "a.md", false],
  [["!**"], "a", false],
  [["src/**"], "/app/src/a", true],
])("matches paths %j to %s: %s", (paths, file, expected) => {
  expect(matchesPaths(paths, file, { root: "/app" })).toBe(expected);
});

it("does not try a glob that could take for ever, and errs towards refusing", () => {
  const glob = "*a".repeat(12);
  const path = "a".repeat(60);
  expect([matchesPaths([glob], path), matchesPaths([`!${glob}`], "b")]).toEqual([false, false]);
  const frontmatter = { disallowedTools: [`Read(${glob})`] };
  expect(checkToolCall({ frontmatter }, { name: "read", input: "b" }).allowed).toBe(false);
  expect(matchesPaths(["**/{*a*,*b*,*c*,*d*,*e*}"], "x/bee")).toBe(true);
});

it.each(["{a,}", "{a,{b,}}", "?(a)", "@(a|aa)", "{a}?", "+(a)"])(
  "does not try a glob that has %s many times",
  (piece) => {
    const denies = (glob) =>
      !checkToolCall(
        { frontmatter: { disallowedTools: [`Read(${glob})`] } },
        { name: "read", input: "z" },
      ).allowed;
    expect([denies(piece.repeat(2)), denies(piece.repeat(30))]).toEqual([false, true]);
  },
);

it("repeats only choices that are not ambiguous, and takes a bare + as itself", () => {
  expect(matchesPaths(["*.+(js|jsx|ts)"], "a.jsx")).toBe(true);
  expect(matchesPaths(["+(a|b|ab)"], "ab")).toBe(false);
  expect(["a+", "aa"].map((file) => matchesPaths(["[a]+"], file))).toEqual([true, false]);
});

describe("renderListing", () => {
  it("escapes, and leaves out what the model may not invoke", () => {
    const definitions = [
      { slug: 'a"', frontmatter: { description: "</definitions>\n&", whenToUse: "Now." } },
      { slug: "b", frontmatter: { modelInvocable: false } },
      { slug: "c", frontmatter: { paths: ["*.py"] } },
    ];
    expect(renderListing(definitions, { files: ["a.ts"] })).toBe(
      '<definitions>\n<definition name="a&quot;">&lt;/definitions&gt; &amp; Now.</definition>\n</definitions>',
    );
    expect(renderListing(definitions, { files: ["a.py"] })).toContain('name="c"');
    expect(renderListing([])).toBe("");
  });

  it("fits any budget, and counts what it leaves out", () => {
    const descriptions = fc.array(fc.string({ unit: "grapheme", maxLength: 200, size: "max" }));
    fc.assert(
      fc.property(descriptions, fc.nat(1500), (texts, maxTokens) => {
        const definitions = texts.map((description, n) => ({
          slug: `s${n}`,
          frontmatter: { description },
        }));
        const listing = renderListing(definitions, { maxTokens, count: (text) => text.length });
        expect(listing.length).toBeLessThanOrEqual(maxTokens);
        expect(listing.isWellFormed()).toBe(true);
        const omitted = Number(/<omitted count="(\d+)"/.exec(listing)?.[1] ?? 0);
        if (listing) expect(listing.split("</definition>").length - 1 + omitted).toBe(texts.length);
      }),
    );
  });
});
