import { describe, expect, test } from "vitest";
import { compact, handOver } from "../index.js";
import {
  assistant,
  busywork,
  count,
  factsIn,
  filler,
  requestsIn,
  saidIn,
  step,
  textOf,
  times,
  user,
} from "../test-support/build.js";
import { MARKS } from "./harnesses.js";
import { hasCue, LANGUAGES } from "./languages.js";

const recapOf = (messages, options = {}) =>
  handOver(messages, { maxTokens: 8000, count, ...options });

/** Each call's line, each file's status, the to-dos and the skills. */
async function entriesAfter(messages, options) {
  const result = await recapOf([user("Go."), ...messages], options);
  const { files, todos, skills } = factsIn(result);
  const calls = result.recap.match(/^(?:\$ |(?:call|lookup|delegated): ).*/gm) ?? [];
  return [
    ...calls,
    ...files.map(({ status, path }) => `${status} ${path}`).sort(),
    ...todos,
    ...skills,
  ];
}

const PATCH = "*** Begin Patch\n*** Update File: a.go\n@@\n*** Add File: b.go\n*** End Patch";

// Each call: its name, input and output, and the entries that it should make.
// prettier-ignore
const CALLS = [
  ["view", { absolutePath: "C:\\new\\a.cs" }, "Error: exit code 1\n".repeat(30), ["read C:\\new\\a.cs"]],
  ["read_file", { path: "a.cs" }, "No such file", ["lookup: read_file(a.cs) → failed: No such file"]],
  ["mcp__fs__write_file", { path: "a.md", content: "x" }, "ok", ["changed a.md"]],
  ["write_file", { path: "a.md", content: "x" }, "Tool execution was not approved.", ["call: write_file(a.md) → refused: Tool execution was not approved."]],
  ["write_file", { path: "a.md", content: "x" }, "Hindi nai-save", ["call: write_file(a.md) → returned: Hindi nai-save"]],
  ["editor", { command: "view", path: "a.py" }, "1 pass\n2 pass", ["read a.py"]],
  ["editor", { command: "str_replace", path: "a.py", old_str: "x" }, "done", ["changed a.py"]],
  ["edit", { path: "a.py", edits: [] }, "Error: no match", ["call: edit(a.py) → failed: Error: no match"]],
  ["apply", PATCH, "Success", ["changed a.go", "changed b.go"]],
  ["exec", `await tools.patch(${JSON.stringify(PATCH)})`, "", ["changed a.go", "changed b.go"]],
  ["exec", 'await tools.run({ cmd: "echo \\"hi\\"" })', "hi", ['$ echo "hi" → returned: hi']],
  ["shell", { command: ["bash", "-lc", "make all"] }, "Exit code: 0", ["$ make all → ok"]],
  ["run", { cmd: "cd /app\nmake\nmake check" }, "", ["$ cd /app ⏎ make ⏎ make check → returned nothing"]],
  ["run", { cmd: "sed -i 's/a>b.c/d/' x.rs && cat y.rs > z.txt" }, "", ["$ sed -i 's/a>b.c/d/' x.rs && cat y.rs > z.txt → returned nothing", "changed x.rs", "changed z.txt", "read y.rs"]],
  ["run", { cmd: "grep -r todo ." }, "Exit code: 1", ["$ grep -r todo . → returned nothing"]],
  ["run", { cmd: "pytest" }, { exit_code: 2, output: "\u001b[31mKeyError: 'id'\n0 errors" }, ["$ pytest → failed, exit 2: KeyError: 'id' ⏎ 0 errors"]],
  ["run_code", { code: "fit()" }, { output: "step 1", error: "NameError: fit" }, ["call: run_code(code=\"fit()\") → failed: step 1 ⏎ NameError: fit"]],
  ["bash", { command: "npm start" }, "Command running in background with ID: b7", ["$ npm start → still running (when last seen): Command running in background with ID: b7"]],
  ["find_text", { pattern: "TODO", path: "lib" }, "lib/a: TODO", ["lookup: find_text(pattern=TODO, path=lib) → returned: lib/a: TODO"]],
  ["get_refund", { id: 7 }, { id: 7, status: "failed" }, ["lookup: get_refund(id=7) → returned: id=7, status=failed"]],
  ["send_refund", { id: 7 }, { status: "failed" }, ["call: send_refund(id=7) → failed: status=failed"]],
  ["create_refund", { order: 7, file: "receipt.pdf" }, { id: "re_1" }, ["call: create_refund(order=7, file=receipt.pdf) → returned: id=re_1"]],
  ["http", { method: "POST", path: "/refunds" }, '{"id":9007199254740993}', ["call: http(method=POST, path=/refunds) → returned: id=9007199254740993"]],
  ["send_mail", { to: "ops" }, "success: false", ["call: send_mail(to=ops) → failed: success: false"]],
  ["send_mail", { to: "ops" }, { success: "False" }, ["call: send_mail(to=ops) → failed: success=False"]],
  ["write_file", { path: "a.md", content: "x" }, "[result not recorded]", ["call: write_file(a.md) → outcome not known: [result not recorded]"]],
  ["run_code", { code: "1" }, '{"output": "", "error": "KeyError: 4', ['call: run_code(code=1) → failed: {"output": "", "error": "KeyError: 4']],
  ["run", { cmd: "pytest a.py" }, "", ["$ pytest a.py → returned nothing"]],
  ["query", { sql: "select 1" }, "1", ["lookup: query(sql=select 1) → returned: 1"]],
  ["charge", { cents: 5 }, { error: { code: "declined" } }, ["call: charge(cents=5) → failed: error={code=declined}"]],
  ["update_orders", { orders: [{ title: "Tent", status: "pending" }] }, "ok", ["call: update_orders(orders=[{title=Tent, status=pending}]) → ok: ok"]],
  ["check_in", { id: 4 }, "Done", ["call: check_in(id=4) → ok: Done"]],
  ["get_or_create_cart", { id: 4 }, "Done", ["call: get_or_create_cart(id=4) → ok: Done"]],
  ["plan", { steps: [{ step: "Test", status: "in_progress" }] }, "ok", ["[in_progress] Test"]],
  ["use_skill", { name: "pdf" }, "…", ["pdf"]],
];

describe("calls", () => {
  test.each(CALLS)("%s %j", async (name, input, output, entries) => {
    expect(await entriesAfter(step(name, input, output))).toEqual(entries);
  });

  test.each([
    [
      "run",
      { cmd: "make" },
      `${filler(400)}\nld: error: no main\n${filler(400)}\nexit code 2`,
      "no main",
    ],
    ["write_stdin", { session: 1 }, `Process exited with code 0\n${filler(800)}`, "→ ok"],
    ["book", { room: 4 }, { notes: filler(800), booking_id: "BK-20931" }, "BK-20931"],
    ["delegate", { goal: "Audit" }, `Report.\n${filler(800)}\nFiled as TCK-88123.`, "TCK-88123"],
  ])(
    "a masked result of %s gives the entry that the whole one gives",
    async (name, input, output, kept) => {
      const messages = [user("Go."), ...step(name, input, output), ...busywork(2, 200)];
      const masked = await compact(messages, { maxTokens: 1600, count, force: true });
      expect(textOf(masked.messages[2])).toContain("masked");
      const [whole, fromMask] = await Promise.all(
        [messages, masked.messages].map((each) => recapOf(each)),
      );
      expect(factsIn(fromMask).events[1].outcome).toEqual(factsIn(whole).events[1].outcome);
      expect(fromMask.recap).toContain(kept);
    },
  );

  test("repeats merge, an action keeps its count, and a mended error says so", async () => {
    expect(
      await entriesAfter([
        ...step("run", { cmd: "make" }, "fatal: no rule", { isError: true }),
        ...times(3, () => [
          ...step("run", { cmd: "make" }, "Exit code: 0"),
          ...step("notify", { to: "ops" }, "sent"),
        ]),
      ]),
    ).toEqual([
      "$ make → failed (worked later): fatal: no rule",
      "$ make → ok (3 times)",
      "call: notify(to=ops) → ok (3 times): sent",
    ]);
  });

  test("a job that has ended is not said to be running", async () => {
    const started = step("bash", { command: "make" }, "Process running with session ID 7\nOutput:");
    const polled = step(
      "write_stdin",
      { session_id: 7 },
      "Process exited with code 2\nOutput:\nno rule",
    );
    expect(await entriesAfter([...started, ...polled])).toEqual([
      "$ make → failed, exit 2: no rule",
    ]);
  });

  test("a job that printed as it ran is one entry, with how it ended", async () => {
    const running = (seed) => `Process running with session ID 7\nOutput:\n${filler(100, seed)}`;
    const poll = (result) => step("write_stdin", { session_id: 7 }, result);
    const calls = [
      step("bash", { command: "make" }, running(1)),
      poll(running(2)),
      poll("Process exited with code 0\nOutput:\nBuilt."),
    ];
    expect(await entriesAfter(calls.flat())).toEqual([
      expect.stringMatching(/^\$ make → ok \(from \d+ lines\): Built.$/),
    ]);
  });

  test("a to-do list is followed item by item", async () => {
    expect(
      await entriesAfter([
        ...step("TaskCreate", { subject: "Parse" }, "Task #1 created"),
        ...step("TaskCreate", { subject: "Print" }, { id: 12 }),
        ...step("TaskUpdate", { taskId: "1", status: "completed" }, "ok"),
        ...step("todo_write", { merge: true, todos: [{ id: "12", status: "in_progress" }] }, "ok"),
      ]),
    ).toEqual(["[completed] #1 Parse", "[in_progress] #12 Print"]);
  });

  test("the caller's word outranks a tool's name", async () => {
    const toolRules = {
      get_quote: { describe: ({ output }) => `quoted ${output.split(";")[1]}` },
      stash: { kind: "write" },
    };
    const tools = [{ name: "balance", annotations: { readOnlyHint: true } }];
    const calls = [
      ...step("get_quote", {}, "a;42"),
      ...step("constructor", {}, "7"),
      ...step("balance", {}, "9"),
      ...step("stash", { path: "a.md" }, "ok"),
    ];
    expect(await entriesAfter(calls, { toolRules, tools })).toEqual([
      "call: get_quote() → returned: quoted 42",
      "call: constructor() → returned: 7",
      "lookup: balance() → returned: 9",
      "changed a.md",
    ]);
  });

  test("a fenced command whose output comes back as a user message is a command", async () => {
    const messages = [
      assistant("First:\n```bash\nmake\n```"),
      user("<returncode>2</returncode>\n<output>\nfatal: no rule\n</output>"),
    ];
    expect(await entriesAfter(messages)).toEqual(["$ make → failed, exit 2: fatal: no rule"]);
    expect(saidIn(await recapOf([user("Fix it."), ...messages]))).toMatchObject([
      { text: "Fix it.", isOpen: true },
    ]);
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
    expect(await entriesAfter([assistant(call), user(result)])).toEqual(["changed a.ts"]);
    expect(requestsIn(await recapOf([user("Fix it."), assistant(call), user(result)]))).toEqual([
      "Fix it.",
    ]);
  });

  test("a real call whose result was logged as text is answered by that text", async () => {
    const [call] = step("write_to_file", { path: "a.ts", content: "x" }, "");
    expect(
      await entriesAfter([
        call,
        user("[write_to_file for 'a.ts'] Result:\nSaved."),
        assistant("Done."),
      ]),
    ).toEqual(["changed a.ts"]);
  });
});

describe("outcomes", () => {
  const lineAfter = async (...call) => (await entriesAfter(step(...call)))[0];

  test("a failure that a pipe hides is one, and an error that a command only shows is none", async () => {
    const printed = "Exit code: 0\nrunning\n2 failed, 7 passed";
    expect(await lineAfter("run", { cmd: "pytest | tail -3" }, printed)).toMatch(
      /→ failed: .*2 failed, 7 passed/,
    );
    expect(await lineAfter("run", { cmd: "git log | tail" }, printed)).toContain("→ ok");
  });

  test("the exit code of a pipe's last program is no evidence of success", async () => {
    expect(
      await lineAfter("run", { cmd: "pytest | tail" }, "Exit code: 0\nNo module named pytest"),
    ).toBe("$ pytest | tail → returned, exit 0: No module named pytest");
  });

  test("a long script's own lines can be kept", async () => {
    const code = `${filler(300)}\nsplit = train_test_split(seed=4217)\n${filler(300)}`;
    expect((await recapOf(step("run_code", { code }, "1"), { maxTokens: 350 })).recap).toContain(
      "\n| … split = train_test_split(seed=4217)",
    );
  });

  test("a diagnostic is chosen over lines that only mention an error", async () => {
    const chatter = times(6, (at) => `checking error handling ${at}`).join("\n");
    const printed = `${chatter}\nsrc/a.c:12:3: error: no member x\n${chatter}\nexit code 1`;
    expect(await lineAfter("run", { cmd: "make" }, printed)).toContain(
      "src/a.c:12:3: error: no member x",
    );
  });

  test("JSON that was cut off is read as lines of text", async () => {
    const cut = JSON.stringify({ output: `${filler(100)}\nMean load: 41.5\n${filler(100)}` }).slice(
      0,
      -9,
    );
    const { events } = factsIn(await recapOf(step("run_code", { code: "main()" }, cut)));
    expect(events[0].lines.join("\n")).toMatch(/^(?:… )?Mean load: 41.5$/m);
  });

  test("an id at the end of a long value is kept", async () => {
    const message = `${"We have looked into this for you. ".repeat(6)}Your case is CS-77120.`;
    expect(await lineAfter("escalate", {}, { message })).toContain("CS-77120");
  });
});

describe("a file's text", () => {
  const read = (text, range) => step("read_file", { path: "a.py", ...range }, text);
  const edit = (before, after, result = "ok") =>
    step("edit", { path: "a.py", old_string: before, new_string: after }, result);
  const textAfter = async (...calls) =>
    factsIn(await recapOf(calls.flat()))
      .files[0].lines.map(({ text }) => text)
      .join("\n");
  const source = "def total(cart):\n    return sum(cart) * 20\n\nprint(total([]))";

  test("follows edits, and has each line once", async () => {
    expect(await textAfter(read(source), read(source), edit("* 20", "* 21"))).toBe(
      source.replace("20", "21"),
    );
  });

  test("is not changed by an edit that failed, and is forgotten where the change is not known", async () => {
    expect(await textAfter(read(source), edit("* 20", "* 21", "Error: no match"))).toBe(source);
    expect(await textAfter(read(source), edit("* 20", "* 21", "Tapos na"))).toBe("");
    expect(
      await textAfter(read(source), step("bash", { command: "sed -i s/20/21/ a.py" }, "")),
    ).toBe("");
  });

  test("is forgotten once a script may have rewritten it, and the file is not said to be changed", async () => {
    const script = step(
      "bash",
      { command: "python - <<EOF\nopen('a.py', 'w').write(patched)\nEOF" },
      "",
    );
    expect(factsIn(await recapOf([...read(source), ...script])).files).toMatchObject([
      { status: "read", lines: [] },
    ]);
  });

  test("is not taken from a client's envelope that was cut off", async () => {
    const envelope = JSON.stringify({ content: [{ type: "text", text: source }] }, null, 1).slice(
      0,
      -20,
    );
    expect(factsIn(await recapOf(read(envelope))).files).toEqual([]);
  });

  test("joins ranges with their gaps marked, and without the tool's line numbers", async () => {
    const [late, early] = [
      read("40\tx = 1\n41\ty = 2", { offset: 40 }),
      read("7\ta = 1\n8\tb = 2", { offset: 7 }),
    ];
    expect(await textAfter(late, early)).toBe("[…]\na = 1\nb = 2\n[…]\nx = 1\ny = 2\n[…]");
  });
});

describe("the user's words", () => {
  const wordsOf = async (text) => requestsIn(await recapOf([user(text)]));

  test.each([
    "<environment_context>\n<cwd>/a</cwd>\n</environment_context>",
    "<task-notification>Build finished</task-notification>",
    "<local-command-stdout>Cleared</local-command-stdout>",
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
    expect(
      await wordsOf("<command-name>/review</command-name>\n<command-args></command-args>"),
    ).toEqual(["/review"]);
  });

  test("a short reply keeps its question, even where a fold falls between them", async () => {
    const question = "1. Store credit\n2. Your card\nWhich would you like?";
    const asked = [
      user("I want my money back."),
      ...times(9, (part) => assistant(filler(100, part))),
      assistant(`${filler(200)}\n${question}`),
    ];
    const answered = [user("yes, the second"), ...step("note", {}, filler(30))];
    const first = await compact([...asked, ...answered], {
      maxTokens: 1000,
      count,
      budgetRatio: 0.45,
    });
    expect(first.messages).toContain(answered[0]);
    expect(first.recap).toContain(question);
    for (const messages of [[...asked, ...answered], first.messages]) {
      expect((await recapOf(messages)).recap).toContain(
        `${question}\n</assistant>\n<user open>\nyes, the second\n`,
      );
    }
  });

  test.each([
    "Observation: the totals are off by one. Please fix that.",
    "<output>\nUse this wording on the page.\n</output>",
    "<notes>\nKeep the old prices.\n</notes>",
  ])("%j is one, even after a reply", async (text) => {
    const result = await recapOf([user("Hello."), assistant("What can I do?"), user(text)]);
    expect(requestsIn(result)).toEqual(["Hello.", text]);
  });

  test("an answer through a question tool and feedback in a refusal are the user's, and are never masked", async () => {
    const answer = `Which region? = Frankfurt. ${filler(150)}`;
    const refusal =
      "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nUse tabs.";
    const messages = [
      user("Go."),
      ...step("ask_user", { question: "Which region?" }, answer),
      ...step("write_file", { path: "a.c", content: "x" }, refusal),
    ];
    const result = await recapOf(messages);
    expect(saidIn(result, "answers")).toMatchObject([{ text: answer }]);
    expect(requestsIn(result)).toEqual(["Go.", "Use tabs."]);
    const masked = await compact([...messages, ...busywork(8, 600)], { maxTokens: 4000, count });
    expect(masked.receipt.stages.mask.items).toBeGreaterThan(0);
    expect(masked.messages).toContain(messages[2]);
  });

  test("a bare answer to a question tool keeps its question", async () => {
    const { recap } = await recapOf(step("ask_user", { question: "Keep the old prices?" }, "Yes"));
    expect(recap).toContain("assistant: Keep the old prices?\nuser-answers: Yes");
  });

  test("a skill's text and an attached file are not", async () => {
    const file = {
      type: "media",
      mediaType: "text/plain",
      filename: "terms.txt",
      data: btoa("Pay at once."),
    };
    const result = await recapOf([
      { role: "user", parts: [{ type: "text", text: "Sum this up." }, file] },
      ...step("Skill", { skill: "digest" }, "Launching skill: digest"),
      user("# Digest\n\nAlways write three lines."),
    ]);
    expect(requestsIn(result)).toEqual(["Sum this up."]);
    expect(factsIn(result).skills).toEqual(["digest"]);
    expect(result.recap).toContain(
      "<attached>\nterms.txt, from the user:\nPay at once.\n</attached>",
    );
  });
});

describe("each row of a table", () => {
  test.each(MARKS)("%s marks a %s with %s", (_, __, pattern, sample) =>
    expect(sample).toMatch(pattern),
  );

  test.each(LANGUAGES)("$name has a sample of each cue", async ({ cues }) => {
    for (const [cue, [, sample]] of Object.entries(cues))
      expect(hasCue(cue, sample), sample).toBe(true);
    const verdictOf = async (cue) =>
      factsIn(await recapOf(step("save_row", {}, cues[cue][1]))).events[0].outcome.verdict;
    expect(await Promise.all(["failure", "refusal", "success"].map(verdictOf))).toEqual([
      "failed",
      "refused",
      "ok",
    ]);
    expect(await verdictOf("doubt")).not.toBe("ok");
  });
});
