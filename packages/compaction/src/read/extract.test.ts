import { describe, expect, test } from "vitest";
import { compact, handOver } from "../index.js";
import { assistant, count, filler, ledgerOf, step, times, user } from "../test-support/build.js";

// A hand-over quotes the result that a conversation ends on, so these end on a note that it ignores.
const ledgerAfter = async (messages, options = {}) =>
  ledgerOf(
    await handOver(
      [...messages, { role: "system", parts: [{ type: "text", text: "[windrow: end]" }] }],
      { maxTokens: 8000, count, ...options },
    ),
  );
const filled = ({ lists }) =>
  Object.fromEntries(Object.entries(lists).filter(([, entries]) => entries.length > 0));

const PATCH = "*** Begin Patch\n*** Update File: a.go\n@@\n*** Add File: b.go\n*** End Patch";

// Each call: its name, input and output, and the lists that it should make.
const CALLS = [
  [
    "view",
    { absolutePath: "C:\\new\\a.cs" },
    "Error: exit code 1\n".repeat(30),
    { read: ["C:\\new\\a.cs"] },
  ],
  ["mcp__fs__write_file", { path: "a.md", content: "x" }, "ok", { changed: ["a.md"] }],
  ["editor", { command: "view", path: "a.py" }, "1 pass", { read: ["a.py"] }],
  ["editor", { command: "str_replace", path: "a.py", old_str: "x" }, "done", { changed: ["a.py"] }],
  [
    "edit",
    { path: "a.py", edits: [] },
    "Error: no match",
    { errors: ["changing a.py → failed: Error: no match"] },
  ],
  ["apply", PATCH, "Success", { changed: ["a.go", "b.go"] }],
  ["exec", `await tools.patch(${JSON.stringify(PATCH)})`, "", { changed: ["a.go", "b.go"] }],
  ["exec", 'await tools.run({ cmd: "echo \\"hi\\"" })', "hi", { commands: ['echo "hi"'] }],
  ["shell", { command: ["bash", "-lc", "make all"] }, "", { commands: ["make all"] }],
  ["run", { cmd: "cd /app\nmake\nmake check" }, "", { commands: ["cd /app ⏎ make …"] }],
  [
    "run",
    { cmd: "sed -i 's/a>b.c/d/' x.rs && cat y.rs > z.txt" },
    "",
    {
      changed: ["z.txt", "x.rs"],
      read: ["y.rs"],
      commands: ["sed -i 's/a>b.c/d/' x.rs && cat y.rs > z.txt"],
    },
  ],
  ["run", { cmd: "grep -r todo ." }, "Exit code: 1", { commands: ["grep -r todo ."] }],
  [
    "run",
    { cmd: "pytest" },
    { exit_code: 2, output: "raise KeyError(k)\n\u001b[31mKeyError: 'id'\n0 errors" },
    { errors: ["pytest → failed, exit 2: KeyError: 'id'"] },
  ],
  [
    "find_text",
    { pattern: "TODO", path: "lib" },
    "lib/a: error",
    { read: ["lib"], commands: ["find_text(pattern=TODO, path=lib)"] },
  ],
  [
    "get_refund",
    { id: 7 },
    { status: "paid" },
    { lookups: ["get_refund(id=7) → ok: status=paid"] },
  ],
  [
    "http",
    { method: "POST", path: "/refunds" },
    '{"id":9007199254740993}',
    { actions: ["http(method=POST, path=/refunds) → ok: id=9007199254740993"] },
  ],
  [
    "charge",
    { cents: 5 },
    { error: { code: "declined" } },
    { errors: ["charge(cents=5) → failed: error.code=declined"] },
  ],
  [
    "update_orders",
    { orders: [{ title: "Tent", status: "pending" }] },
    "ok",
    { actions: ["update_orders(orders.title=Tent, orders.status=pending) → ok"] },
  ],
  [
    "plan",
    { steps: [{ step: "Test", status: "in_progress" }] },
    "ok",
    { todos: ["[in_progress] Test"] },
  ],
  ["use_skill", { name: "pdf" }, "…", { skills: ["pdf"] }],
];

describe("calls", () => {
  test.each(CALLS)("%s %j", async (name, input, output, lists) => {
    expect(filled(await ledgerAfter([user("Go."), ...step(name, input, output)]))).toEqual(lists);
  });

  test.each([
    ["run", { cmd: "make" }, `${filler(400)}\nld: error: no main\n${filler(400)}\nexit code 2`],
    ["write_stdin", { session: 1 }, `Process exited with code 0\n${filler(800)}`],
    ["book", { room: 4 }, { notes: filler(800), booking_id: "BK-20931" }],
    ["delegate", { goal: "Audit" }, `Report.\n${filler(800)}\nFiled as TCK-88123.`],
  ])(
    "a masked result of %s gives the entry that the whole one gives",
    async (name, input, output) => {
      const messages = [
        user("Go."),
        ...step(name, input, output),
        ...times(4, (part) => assistant(filler(245, part))),
      ];
      const masked = await compact(messages, { maxTokens: 2000, count, force: true });
      expect(masked.receipt.stages.mask.items).toBe(1);
      expect(await ledgerAfter(masked.messages)).toEqual(await ledgerAfter(messages));
    },
  );

  test("repeats merge, an action keeps its count, and a mended error says so", async () => {
    const ledger = await ledgerAfter([
      user("Go."),
      ...step("run", { cmd: "make" }, "fatal: no rule", { isError: true }),
      ...times(3, () => [
        ...step("run", { cmd: "make" }, ""),
        ...step("notify", { to: "ops" }, "sent"),
      ]),
    ]);
    expect(filled(ledger)).toEqual({
      commands: ["make"],
      errors: ["make → failed: fatal: no rule [worked later]"],
      actions: ["notify(to=ops) → ok: sent [3 times]"],
    });
  });

  test("a to-do list is followed item by item", async () => {
    const { lists } = await ledgerAfter([
      user("Go."),
      ...step("TaskCreate", { subject: "Parse" }, "Task #1 created"),
      ...step("TaskCreate", { subject: "Print" }, { id: 12 }),
      ...step("TaskUpdate", { taskId: "1", status: "completed" }, "ok"),
    ]);
    expect(lists.todos).toEqual(["[completed] #1 Parse", "[pending] #12 Print"]);
  });

  test("a rule says how to read a named tool", async () => {
    const toolRules = { get_quote: { describe: ({ output }) => `quoted ${output.split(";")[1]}` } };
    const ledger = await ledgerAfter(
      [user("Go."), ...step("get_quote", {}, "a;42"), ...step("constructor", {}, "ok")],
      { toolRules },
    );
    expect(ledger.lists.actions).toEqual(["get_quote() → ok: quoted 42", "constructor() → ok"]);
  });

  test("a fenced command whose output comes back as a user message is a command", async () => {
    const ledger = await ledgerAfter([
      user("Fix it."),
      assistant("First:\n```bash\nmake\n```"),
      user("<returncode>2</returncode>\n<output>\nfatal: no rule\n</output>"),
    ]);
    expect(ledger.lists.errors).toEqual(["make → failed, exit 2: fatal: no rule"]);
    expect(ledger.requests).toMatchObject([{ text: "Fix it.", status: "open" }]);
  });
});

describe("outcomes", () => {
  const listsAfter = async (...call) => filled(await ledgerAfter([user("Go."), ...step(...call)]));

  test("a failure that a pipe hides is one, and an error that a command only shows is none", async () => {
    const printed = "Exit code: 0\nrunning\n2 failed, 7 passed";
    expect(await listsAfter("run", { cmd: "pytest | tail -3" }, printed)).toEqual({
      errors: ["pytest | tail -3 → failed: 2 failed, 7 passed"],
    });
    expect((await listsAfter("run", { cmd: "git log | tail" }, printed)).errors).toBeUndefined();
  });

  test("a diagnostic is chosen over lines that only mention an error", async () => {
    const chatter = times(6, (at) => `checking error handling ${at}`).join("\n");
    const printed = `${chatter}\nsrc/a.c:12:3: error: no member x\n${chatter}\nexit code 1`;
    const { errors } = await listsAfter("run", { cmd: "make" }, printed);
    expect(errors[0]).toContain("src/a.c:12:3: error: no member x");
  });

  test("an MCP server's envelope gives what its text alone would", async () => {
    const wrapped = (text, more) => ({ content: [{ type: "text", text }], ...more });
    const booked = JSON.stringify({ booking_id: "BK-20931" });
    expect(await listsAfter("book", {}, wrapped(booked))).toEqual({
      actions: ["book() → ok: booking_id=BK-20931"],
    });
    expect(await listsAfter("book", {}, wrapped("Sold out", { isError: true }))).toEqual({
      errors: ["book() → failed: Sold out"],
    });
  });

  test("an id at the end of a long value is kept", async () => {
    const message = `${"We have looked into this for you. ".repeat(6)}Your case is CS-77120.`;
    const { actions } = await listsAfter("escalate", {}, { message });
    expect(actions[0]).toContain("CS-77120");
  });

  test.each(["check_in", "get_or_create_cart"])("%s is an action, not a look-up", async (name) => {
    expect(await listsAfter(name, { id: 4 }, "ok")).toEqual({ actions: [`${name}(id=4) → ok`] });
  });

  test.each([
    [
      "<write_to_file>\n<path>a.ts</path>\n<content>x</content>\n</write_to_file>",
      "[write_to_file for 'a.ts'] Result:\nSaved.",
    ],
    [
      "<function=edit_file>\n<parameter=path>a.ts</parameter>\n</function>",
      "EXECUTION RESULT of [edit_file]:\nSaved.",
    ],
    [
      '<tool_call>\n{"name":"write_file","arguments":{"path":"a.ts"}}\n</tool_call>',
      "<tool_response>Saved.</tool_response>",
    ],
  ])("a call spelled as %j is one, and its result is no request", async (call, result) => {
    const ledger = await ledgerAfter([user("Fix it."), assistant(call), user(result)]);
    expect(ledger.lists.changed).toEqual(["a.ts"]);
    expect(ledger.requests.map(({ text }) => text)).toEqual(["Fix it."]);
  });
});

describe("the user's words", () => {
  const wordsOf = async (text) =>
    (await ledgerAfter([user(text)])).requests.map((request) => request.text);

  test.each([
    "<environment_context>\n<cwd>/a</cwd>\n</environment_context>",
    "<task-notification>Build finished</task-notification>",
    "<command-name>/clear</command-name>\n<command-args></command-args>",
    "# RULES.md instructions for /a\n\n<INSTRUCTIONS>\nBe kind.\n</INSTRUCTIONS>",
    "[Request interrupted by user]",
    "<harness>Continue.</harness>",
  ])("%j is not a request", async (text) => expect(await wordsOf(text)).toEqual([]));

  test.each([
    "<task>Add a cache</task>",
    "<user_query>Add a cache</user_query>",
    "<my-button>Buy</my-button> is not centred",
    "<context>A shop.</context>\n<instructions>Be brief.</instructions>",
    "Why is this wrong?\n<error>E42</error>",
  ])("%j is one, whole", async (text) => expect(await wordsOf(text)).toEqual([text]));

  test("what a harness puts around them is left out", async () => {
    expect(
      await wordsOf(
        "<ide_opened_file>a.ts</ide_opened_file>\nFix it\n<system-reminder>Be kind.</system-reminder>",
      ),
    ).toEqual(["Fix it"]);
    expect(
      await wordsOf(
        "<command-name>/review</command-name>\n<command-args>the auth code</command-args>",
      ),
    ).toEqual(["/review the auth code"]);
  });

  test("a short reply keeps its question, even where a fold falls between them", async () => {
    const question = "1. Store credit\n2. Your card\nWhich would you like?";
    const asked = [
      user("I want my money back."),
      ...times(9, (part) => assistant(filler(100, part))),
      assistant(`${filler(60)}\n${question}`),
    ];
    const answered = [user("yes, the second"), ...step("note", {}, filler(120))];
    const first = await compact([...asked, ...answered], {
      maxTokens: 1000,
      count,
      budgetRatio: 0.45,
    });
    expect(first.messages[2]).toBe(answered[0]);
    for (const messages of [[...asked, ...answered], first.messages]) {
      const { requests } = await ledgerAfter(messages);
      expect(requests[1]).toEqual({
        text: "yes, the second",
        status: "open",
        question: expect.stringContaining(question),
      });
    }
  });
});
