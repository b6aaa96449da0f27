import fc from "fast-check";
import { dump } from "js-yaml";
import { describe, expect, it } from "vitest";
import { checkDefinition, DefinitionError, parseDefinition, parseFrontmatter } from "../index.js";

const parse = (header, path = "commands/x.md") =>
  parseDefinition(path, `---\n${header}\n---\nBody.\n`);
const faults = (header) =>
  parse(header).diagnostics.map((d) => `${d.severity} ${d.code} ${d.line}`);

describe("parseFrontmatter", () => {
  it("fills the defaults", () => {
    expect(parseFrontmatter("---\nname: a\ndescription: b\n---\n\n  Text\n")).toStrictEqual({
      frontmatter: {
        name: "a",
        description: "b",
        allowedTools: [],
        disallowedTools: [],
        argNames: [],
        paths: [],
        modelInvocable: true,
        userInvocable: true,
        executionMode: "inline",
      },
      body: "  Text",
    });
  });

  it.each(["", "Text", "Text\n\n---\na: b\n---\n", "---\nname: a\n"])("throws on %j", (text) => {
    expect(() => parseFrontmatter(text)).toThrow(/frontmatter/);
  });

  it("reads back whatever a YAML writer writes", () => {
    const text = fc.string({ unit: "grapheme" }).map((value) => value.trim());
    fc.assert(
      fc.property(text, fc.jsonValue({ maxDepth: 3 }), (description, json) => {
        const extra = JSON.parse(JSON.stringify(json));
        const { frontmatter } = parseFrontmatter(`---\n${dump({ description, extra })}---\n`);
        expect(frontmatter.description).toBe(description);
        expect(frontmatter.extra).toEqual(extra);
      }),
    );
  });
});

describe("values", () => {
  it.each([
    ["description: Two parts: this, that", { description: "Two parts: this, that" }],
    [
      "description: Note: one\n  and two\nmodel: m",
      { description: "Note: one and two", model: "m" },
    ],
    ["description: >\n  One\n  two: three", { description: "One two: three" }],
    ["description: 'It's fine'", { description: "It's fine" }],
    ["description: 'The users' files'", { description: "The users' files" }],
    ["description: 'It\\'s fine'", { description: "It's fine" }],
    ['description: "Say "hi" twice"', { description: 'Say "hi" twice' }],
    ['description: "Open\nname: n', { description: "Open", name: "n" }],
    ['description: "Match \\d+"', { description: "Match \\d+" }],
    ['description: "Quick" fixes', { description: '"Quick" fixes' }],
    ["description: `ls` for you", { description: "`ls` for you" }],
    ["description: [WIP] Deploy", { description: "[WIP] Deploy" }],
    ["description: Use when:", { description: "Use when:" }],
    ["description: Fix bug #12 now", { description: "Fix bug #12 now" }],
    ["description: Text # a comment", { description: "Text" }],
    ["description: Wrapped\nat the margin", { description: "Wrapped at the margin" }],
    ["description:\n  Use when: late", { description: "Use when: late" }],
    [
      "description: See:\n<example>\nContext: a\nuser: b\n</example>\ntools: Read",
      { description: "See: <example> Context: a user: b </example>", allowedTools: ["Read"] },
    ],
    ["name: 007\nversion: 1.10", { name: "007", version: "1.10" }],
    ["name: a\nname: b", { name: "b" }],
    ["  name: a\n  description: b: c", { name: "a", description: "b: c" }],
    ["Name: a\nAllowed_Tools: Read", { name: "a", allowedTools: ["Read"] }],
    ["argument-hint: [a, b]", { argumentHint: "[a, b]" }],
    ["argument-hint: [a] [b]", { argumentHint: "[a] [b]" }],
    ["arguments: from to", { argNames: ["from", "to"] }],
    ["arguments:\n  - name: from\n    required: true", { argNames: ["from"] }],
    ["when_to_use: Late\nmodel: [a, b]", { whenToUse: "Late", model: "a" }],
    ["disable-model-invocation: Yes", { modelInvocable: false }],
    ["infer: false\nuser-invokable: 0", { modelInvocable: false, userInvocable: false }],
    ["hidden: true\nsubtask: on", { userInvocable: false, executionMode: "fork" }],
    ["context: fork\nmy-key: [1]", { executionMode: "fork", "my-key": [1] }],
    ["executionMode: fork\nargNames: [a]", { executionMode: "fork", argNames: ["a"] }],
    ["globs: *.py,**/*.{a,b}", { paths: ["*.py", "**/*.{a,b}"] }],
    ["globs: [*.py, src/*.{a,b}]", { paths: ["*.py", "src/*.{a,b}"] }],
    ["globs: {a,b}", { paths: ["{a,b}"] }],
    ["globs: [id]/**", { paths: ["[id]/**"] }],
    ["applyTo: 'a/*', 'My Docs/*'", { paths: ["a/*", "My Docs/*"] }],
    ["paths:\n  - **/*.ts # code\n  - !x/**", { paths: ["**/*.ts", "!x/**"] }],
    ["globs: *.py\nalwaysApply: true", { paths: [] }],
    ["globs:", { paths: [] }],
  ])("%j", (header, expected) => {
    expect(parse(header).frontmatter).toMatchObject(expected);
  });

  it("gives the line of a repaired value", () => {
    expect(faults("name: a\n\ndescription: b: c")).toEqual(["warning invalid_yaml 4"]);
    expect(faults("name: a\n\nThe body starts here.")).toEqual(["error stray_line 4"]);
    expect(faults("name: a\ndescription: b")).toEqual([]);
  });
});

it.each([
  ["", "Context"],
  ['"', "context"],
])("keeps the examples that follow a description (quote: %j)", (quote, key) => {
  const text =
    "Tidies.\n\nExamples:\n\n<example>\nContext: a mess\n</example>\nNote: ask first\nuser: go";
  const { frontmatter, diagnostics } = parse(
    `description: ${quote}${text}${quote}\n${key}: fork\ncolor: red`,
  );
  expect(frontmatter.description.split(/\s+/)).toEqual(text.split(/\s+/));
  expect(frontmatter).toMatchObject({ executionMode: "fork", color: "red" });
  expect(diagnostics.map(({ severity }) => severity)).toEqual(["warning"]);
});

describe("tool lists", () => {
  const rules = ["Bash(git add:*, git commit:*)", "Read"];
  it.each([
    "tools: Bash(git add:*, git commit:*), Read",
    "tools: Bash(git add:*, git commit:*) Read",
    "tools: [Bash(git add:*, git commit:*), Read]",
    "tools: Bash (git add:*, git commit:*), Read,",
    `tools: "Bash(git add:*, git commit:*)", "Read"`,
    `tools: '["Bash(git add:*, git commit:*)", "Read"]'`,
    "tools:\n- Bash(git add:*, git commit:*)\n- Read # to look",
    "tools:\n\t- Bash(git add:*, git commit:*)\n\t- Read",
    "tools: Bash(git add:*, git commit:*),\nRead",
    "tools:\u00a0Bash(git\u00a0add:*,\u00a0git commit:*),\u00a0Read",
    "tools:Bash(git add:*, git commit:*), Read",
    "tools = Bash(git add:*, git commit:*), Read",
    "allowed-tools Bash(git add:*, git commit:*), Read",
    "description: Text\n  tools: Bash(git add:*, git commit:*), Read",
    "base: &base ['Bash(git add:*, git commit:*)', Read]\ntools: *base",
  ])("%j", (header) => {
    expect(parse(header).frontmatter.allowedTools).toEqual(rules);
  });

  it("tells an empty list from an absent one", () => {
    for (const empty of ["tools: []", "tools:", "tools: ''", "tools: {}", "tools: {'*': false}"]) {
      expect(parse(empty).frontmatter).toMatchObject({ allowedTools: [], noTools: true });
    }
    expect(parse("name: a").frontmatter).not.toHaveProperty("noTools");
    expect(parse("tools: {write: false}").frontmatter).not.toHaveProperty("noTools");
  });

  it("reads opencode's maps", () => {
    const { frontmatter } = parse(
      "tools:\n  read: true\n  write: false\npermission:\n  edit: deny\n  webfetch: ask\n" +
        "  bash:\n    *: deny\n    tsc: allow\n    git *: ask\n    git push *: deny",
    );
    expect(frontmatter.allowedTools).toEqual(["read"]);
    expect(frontmatter.disallowedTools).toEqual([
      "write",
      "edit",
      "bash(!tsc, !git *)",
      "bash(git push *)",
    ]);
    expect(parse("permission: {'*': deny, read: allow}").frontmatter).toMatchObject({
      allowedTools: ["read"],
      disallowedTools: [],
    });
  });

  it("reads opencode's ordered list of permissions", () => {
    const list = (...rules) =>
      parse(
        `permissions:\n${dump(rules.map(([action, resource, effect]) => ({ action, resource, effect })))}`,
      );
    expect(
      list(["edit", "*", "deny"], ["shell", "git push *", "deny"], ["read", "*", "ask"]),
    ).toMatchObject({
      frontmatter: { allowedTools: [], disallowedTools: ["edit", "shell(git push *)"] },
      diagnostics: [{ code: "unenforced_restriction", message: expect.stringMatching(/read$/) }],
    });
    expect(
      list(
        ["shell", "*", "allow"],
        ["*", "*", "deny"],
        ["read", "**", "allow"],
        ["edit", "docs/*", "allow"],
      ).frontmatter,
    ).toMatchObject({ allowedTools: ["read", "edit"], disallowedTools: ["edit(!docs/*)"] });
    expect(
      list(["shell", "ls", "allow"], ["shell", "*", "deny"]).frontmatter.disallowedTools,
    ).toEqual(["shell"]);
  });

  it("denies what a tool's patterns leave out, where all tools are denied", () => {
    const { frontmatter } = parse("permission: {'*': deny, bash: {tsc: allow}}");
    expect(frontmatter.disallowedTools).toEqual(["bash(!tsc)"]);
  });

  it("reads all tools, said in words", () => {
    expect(parse("tools: All tools").frontmatter.allowedTools).toEqual(["*"]);
    expect(faults("tools: All tools")).toEqual(["warning tools_in_words 2"]);
  });

  it.each([
    ["tools: [Read, Grep", { noTools: true }],
    ["tools: Read, Bash(git", { allowedTools: ["Read"] }],
    ["tools: 7", { noTools: true }],
    ["tools: *missing", { noTools: true }],
    ["tools:\n  read: true\n write: false", { noTools: true }],
    ["tools: {read: true, bash: maybe}", { allowedTools: ["read"], disallowedTools: ["bash"] }],
    ["disallowed-tools: Bash(rm", { disallowedTools: ["*"], noTools: true }],
    ["permission: {edit: deny", { disallowedTools: ["*"] }],
    ["permission:\n  - edit: deny", { disallowedTools: ["*"] }],
    ["disable-model-invocation: ture", { modelInvocable: false }],
    ["context: frok: x\nsubtask: perhaps", { executionMode: "fork" }],
    ["paths: ['a/*'", { paths: ["!**"] }],
  ])("fails closed on %j", (header, expected) => {
    expect(parse(header).frontmatter).toMatchObject(expected);
    expect(faults(header).join()).toContain("error unreadable_restriction");
  });

  it("takes the stricter of two lists", () => {
    const header = "tools: A, B\nallowed-tools: B, C\ndisallowedTools: D\ndisallowedTools: E";
    expect(parse(header).frontmatter).toMatchObject({
      allowedTools: ["B"],
      disallowedTools: ["D", "E"],
    });
  });

  it("loses no restriction to a broken neighbour", () => {
    const junk = fc
      .array(fc.constantFrom(..."'\"[]{}:#*&!|>-,` ab", ": ", "<example>"))
      .map((parts) => parts.join(""));
    fc.assert(
      fc.property(junk, junk, (before, after) => {
        const header = `description: ${before}\ndisallowed-tools: Bash\nother: ${after}`;
        expect(parse(header).frontmatter.disallowedTools).toEqual(["Bash"]);
      }),
      { numRuns: 2000 },
    );
    const swallowed = "description: 'Open\ndisallowed-tools: Bash\ntitle: Mine'";
    expect(parse(swallowed).frontmatter.disallowedTools).toEqual(["Bash"]);
  });
});

describe("files", () => {
  const clean = "---\nname: a\ntools: Read\n---\nOne\nTwo\n";
  it.each([
    ["a BOM and CRLF", `\uFEFF${clean.replaceAll("\n", "\r\n")}`],
    ["CR", clean.replaceAll("\n", "\r")],
    ["blank lines first", `\n\n${clean}`],
    ["spaces after the fences", clean.replaceAll("---", "--- ")],
    ["long fences", clean.replaceAll("---", "-----")],
    ["a comment first", `<!-- MIT -->\n${clean}`],
    ["a code fence around it", `\`\`\`\`prompt\n${clean}\`\`\`\`\n`],
    ["no opening fence", clean.slice(4)],
  ])("reads one with %s", (_, text) => {
    expect(parseFrontmatter(text)).toEqual(parseFrontmatter(clean));
  });

  it("warns of a header below a title, and of an empty file", () => {
    const late = [{ code: "misplaced_frontmatter", line: 2 }];
    const lost = [{ code: "unenforced_restriction", line: 4 }];
    expect(checkDefinition("x.md", `# Title\n${clean}`)).toMatchObject([...late, ...lost]);
    expect(checkDefinition("x.md", "")).toMatchObject([{ code: "empty_body" }]);
  });

  it("takes only the first block for the header", () => {
    expect(parseFrontmatter(`${clean}\n${clean}`).body).toBe(`One\nTwo\n\n${clean.trim()}`);
    for (const body of ["# Title\n\n---\n\na: b\n\n---", "---\nJust prose\n---\nMore"]) {
      expect(parseDefinition("x.md", body).body).toBe(body);
    }
    expect(parseDefinition("x.md", "# Tidy up\n\nMore").frontmatter.description).toBe("Tidy up");
  });

  it.each([
    ["a\\.claude\\skills\\pdf\\skill.MD", "pdf", "skill", "claude"],
    [".github/prompts/go.prompt.md", "go", "command", "copilot"],
    ["plan.chatmode.md", "plan", "agent", "copilot"],
    ["ts.instructions.md", "ts", "rule", "copilot"],
    [".cursor/rules/py.mdc", "py", "rule", "cursor"],
    ["/h/.config/opencode/agent/team/a.md", "a", "agent", "opencode"],
    [".codex/prompts/p.md", "p", "command", "codex"],
    [".gemini/commands/git/fix.toml", "git:fix", "command", "gemini"],
  ])("knows %s by its path", (path, name, kind, dialect) => {
    const parsed = parseDefinition(path, 'prompt = "Go"');
    expect(parsed).toMatchObject({ frontmatter: { name }, kind, dialect });
  });

  it.each([
    ["a.md", "---\ntools: Read\n\nText", /^a\.md:1: .*never closes/],
    ["a.md", "---js\n{ a: process.exit() }\n---\n", /only YAML/],
    ["a.md", "é".repeat(600_000), /1 MiB/],
    ["a.md", "-\0-\0-\0", /UTF-16/],
    ["a.md", `---\n${"a: b\n".repeat(5001)}---\n`, /5000 lines/],
    ["a.toml", 'description = "d"', /^a\.toml: .*"prompt"/],
    ["a.toml", 'a = 1\nprompt = "open', /^a\.toml:2: /],
  ])("refuses a bad %s (%#)", (path, text, message) => {
    expect(() => parseDefinition(path, text)).toThrow(message);
    expect(checkDefinition(path, text)).toMatchObject([{ severity: "error", path }]);
  });

  it("follows no runaway alias", () => {
    const levels = Array.from(
      { length: 12 },
      (_, n) => `k${n + 1}: &k${n + 1} [${`*k${n},`.repeat(9)}]`,
    );
    for (const header of [`k0: &k0 x\n${levels.join("\n")}`, "loop: &a [*a]"]) {
      const { frontmatter, diagnostics } = parse(`name: n\n${header}`);
      expect(diagnostics).toContainEqual(expect.objectContaining({ code: "runaway_aliases" }));
      expect(frontmatter.name).toBe("n");
      expect(JSON.stringify(frontmatter).length).toBeLessThan(2000);
    }
  });

  it("treats tags and __proto__ as data", () => {
    const code = "!!js/function 'function () {}'";
    expect(parse(`run: ${code}`).frontmatter.run).toBe(code);
    for (const rest of ["", "\ndescription: a: b"]) {
      const { frontmatter } = parse(`__proto__: { noTools: true }${rest}`);
      expect(Object.entries(frontmatter)).toContainEqual(["__proto__", { noTools: true }]);
      expect(frontmatter.noTools).toBeUndefined();
    }
  });

  it("throws nothing but its own errors", () => {
    const pieces = [
      "\n",
      "\n  ",
      "\t",
      "---",
      "- ",
      ": ",
      "? ",
      "tools:",
      "paths:",
      "permission:",
      "arguments:",
      "name:",
      "toString: 1",
      "&a ",
      "*a",
      ..."'\"[]{}(),#|>!%x",
    ];
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 25, size: "max" }), (parts) => {
        try {
          parse(parts.join(""));
        } catch (error) {
          expect(error).toBeInstanceOf(DefinitionError);
        }
      }),
      { numRuns: 3000 },
    );
  });
});

it("checks the Agent Skills limits", () => {
  const check = (header) =>
    checkDefinition("pdf/SKILL.md", `---\n${header}\n---\nText`).map(
      (d) => `${d.severity} ${d.code} ${d.line}`,
    );
  expect(check(`name: pdf\ndescription: ${"😀".repeat(1024)}`)).toEqual([]);
  expect(check(`name: a--b\ndescription: ${"x".repeat(1025)}`)).toEqual([
    "error skill_name 2",
    "error skill_description 3",
  ]);
  expect(check("name: other")).toEqual(["error skill_description 1", "warning skill_name 2"]);
});
