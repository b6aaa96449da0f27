// What outlasts what, when room is short.
import { describe, expect, test } from "vitest";
import { compact, handOver } from "../index.js";
import {
  assistant,
  busywork,
  count,
  factsIn,
  filesIn,
  filler,
  requestsIn,
  smallTalk,
  step,
  textOf,
  times,
  user,
} from "../test-support/build.js";

const compacted = async (messages, maxTokens = 4000, options = {}) =>
  textOf((await compact(messages, { maxTokens, count, ...options })).messages);
const hello = [user("Good morning."), assistant("Good morning to you.")];

describe("what binds the agent", () => {
  test.each([
    "Never deploy on a Friday.",
    "My daughter cannot eat sesame.",
    "Réponds toujours en centimètres.",
    "Niente voli prima delle 9:15.",
    "请务必用厘米作单位。",
    "ห้ามจองเที่ยวบินกลางคืน",
  ])("%j outlasts small talk, also that which sounds like a rule", async (rule) => {
    const chatter = times(50, (at) => [
      user(`I never know what to wear on day ${at}, I always say so.`),
      assistant("Nor do I."),
    ]);
    expect(
      await compacted([...hello, ...chatter, user(rule), assistant("Noted."), ...smallTalk(300)]),
    ).toContain(rule);
  });

  test("a few words outlast many replies that only say to go on", async () => {
    const turns = times(40, (at) => [assistant(filler(400, at)), user("go on, please")]);
    expect(await compacted([...hello, user("British spelling"), ...turns], 2000)).toContain(
      "British spelling",
    );
  });

  test("a rule is never kept without the correction that withdraws it", async () => {
    const messages = [
      ...hello,
      user("Always invoice in dollars."),
      ...smallTalk(30),
      user("Actually, invoice in euros."),
      ...smallTalk(200, 30),
    ];
    const seen = new Set();
    for (let maxTokens = 60; maxTokens < 400; maxTokens += 7) {
      const { recap } = await handOver(messages, { maxTokens, count });
      seen.add(["dollars", "euros"].filter((word) => recap.includes(word)).join());
    }
    expect(seen).toContain("dollars,euros");
    expect(seen).not.toContain("dollars");
  });

  test("an offer stays with the yes to it", async () => {
    const offer = "I can move you to the 14:05 train and waive the £12 fee. Would that suit you?";
    const yes =
      "Yes please, that would be a great help, and thank you for being so patient with me today.";
    expect(await compacted([...hello, assistant(offer), user(yes), ...smallTalk(300)])).toContain(
      `assistant: ${offer}\nuser: ${yes}`,
    );
  });

  test("an accepted plan, open to-dos and a running job outlast any amount of work", async () => {
    const plan = times(
      12,
      (at) => `${at + 1}. Split module ${at} from the parser, and keep its old exports working.`,
    ).join("\n");
    const text = await compacted([
      user("Make a plan."),
      ...step("submit_plan", { plan }, "Approved."),
      ...step("todo_write", { todos: [{ content: "Update the manual", status: "pending" }] }, "ok"),
      ...step("bash", { command: "npm run watch" }, "Command running in background with ID: w4"),
      ...busywork(300),
    ]);
    for (const kept of [`<accepted-plan>\n${plan}`, "[pending] Update the manual", "ID: w4"])
      expect(text).toContain(kept);
  });

  test("a long open request passes the aim rather than lose its middle", async () => {
    const request = times(
      40,
      (at) => `Requirement ${at}: the report must show column ${at} with its unit.`,
    ).join("\n");
    const { recap, receipt } = await compact([user(request), ...busywork(40, 60)], {
      maxTokens: 1250,
      count,
    });
    expect(recap).toContain(request);
    expect(receipt.tokensAfter).toBeGreaterThan(0.6 * 1250);
  });

  test("requests shrink before any is dropped, and the first and the open one go last", async () => {
    const messages = [
      ...times(8, (index) => [
        user(`Request ${index}. ${filler(600, index)}`),
        ...busywork(3, 20),
        assistant("Done."),
      ]),
      user("Request 8. Now this one, please."),
    ];
    const numbersAt = async (maxTokens) =>
      requestsIn(await handOver(messages, { maxTokens, count })).map((text) => Number(text[8]));
    expect(await numbersAt(1500)).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8]);
    expect(await numbersAt(130)).toEqual([0, 8]);
    expect(await numbersAt(60)).toEqual([8]);
  });
});

describe("what it did", () => {
  test.each([700, 1000, 4000])("an action outlasts small talk at %i tokens", async (limit) => {
    const input = {
      policy: "PL-88104",
      drivers: ["DR-5510293", "DR-7720184"],
      starts: "2031-02-01",
    };
    const text = await compacted(
      [
        user("Add two drivers."),
        ...step("amend_policy", input, { premium: 61.4 }),
        ...smallTalk(200),
      ],
      limit,
    );
    expect(text).toMatch(/amend_policy\(policy=PL-88104.*premium=61.4/);
  });

  test("an amount deep in an action's result outlasts later reading", async () => {
    const result = {
      id: "B7",
      rooms: times(5, (at) => ({ room: `R10${at}`, night: `2031-03-0${at + 1}` })),
      charges: [
        { card: "card_77", amount: 410 },
        { card: "card_77", amount: -96.25 },
      ],
    };
    expect(
      await compacted(
        [user("Shorten my stay."), ...step("change_stay", { id: "B7" }, result), ...busywork(200)],
        8000,
      ),
    ).toContain("-96.25");
  });

  test("changed files outlast commands that passed, and the recap says how many went", async () => {
    const work = times(60, (index) => [
      ...step("run", { cmd: `make target${index}` }, ""),
      ...step("edit", { path: `f${index}.c`, edits: [] }, "ok"),
    ]);
    const result = await handOver([user("Go."), ...work], { maxTokens: 700, count });
    const { events, omitted } = factsIn(result);
    expect(filesIn(result, "changed")).toHaveLength(60);
    expect(omitted.commands).toBeGreaterThan(0);
    expect(events.filter(({ kind }) => kind === "command")).toHaveLength(60 - omitted.commands);
  });

  test("a commit and the agent's reports outlast the text of a file that it edits all the time", async () => {
    const report =
      "The slow start came from loading every locale, so I now load them on first use.";
    const edits = times(60, (at) =>
      step(
        "edit",
        { path: "app.js", old_string: `// todo ${at}`, new_string: filler(150, at) },
        "ok",
      ),
    );
    const text = await compacted([
      user("Speed it up."),
      ...step("bash", { command: "git commit -am lazy" }, "[main 4f2a9c1] lazy"),
      assistant(report),
      user("Now tidy it."),
      ...edits,
    ]);
    for (const kept of [report, "4f2a9c1", "<file-text"]) expect(text).toContain(kept);
  });

  test("a failed action is never kept without the retry that followed", async () => {
    const messages = [
      user("Go."),
      ...step(
        "send_invoice",
        { to: "acct-4471", copy: "ledger-9920" },
        "Error: MAILBOX_FULL at relay-7",
      ),
      ...step("send_invoice", { to: "billing" }, "sent"),
      ...busywork(20, 20),
    ];
    const seen = new Set();
    for (let maxTokens = 50; maxTokens < 900; maxTokens += 17) {
      const { recap } = await handOver(messages, { maxTokens, count });
      seen.add(["failed", "sent"].filter((word) => recap.includes(word)).join());
    }
    expect(seen).toContain("failed,sent");
    expect(seen).not.toContain("failed");
  });

  test("the caller can say what a tool is worth", async () => {
    const messages = [
      user("Go."),
      ...step("get_rate", { pair: "usd" }, "about one"),
      ...times(80, (at) => step("get_team", { name: `team${at}` }, "away")),
    ];
    expect(await compacted(messages, 1000)).not.toContain("about one");
    expect(await compacted(messages, 1000, { toolRules: { get_rate: { worth: 50 } } })).toContain(
      "about one",
    );
  });
});

describe("what it learned", () => {
  const finding = "The cache key leaves out the locale, so French pages are served in German.";

  test.each([
    ["a report at the end of a turn", [...busywork(1), assistant(finding), user("Thanks. Go on.")]],
    [
      "a finding before the next call",
      step("ls", {}, "", { before: [{ type: "text", text: `${finding} Now the router:` }] }),
    ],
    [
      "a sub-agent's report",
      step(
        "Agent",
        { prompt: "Study the cache." },
        `I read it all.\n\n${filler(100)}\n\n${finding}`,
      ),
    ],
  ])("%s outlasts later reading", async (_, messages) => {
    expect(await compacted([user("Find the bug."), ...messages, ...busywork(200)], 8000)).toContain(
      finding,
    );
  });

  test("a name that it keeps using stays in a real line", async () => {
    const listing = `${filler(600)}\nexport const MAX_SHELF_LOAD = 340;\n${filler(600, 1)}`;
    const uses = times(3, (at) =>
      step("bash", { command: `grep -c MAX_SHELF_LOAD part${at}` }, "1"),
    );
    expect(
      await compacted([
        user("Go."),
        ...step("bash", { command: "make dump" }, listing),
        ...uses,
        ...busywork(60),
      ]),
    ).toContain("MAX_SHELF_LOAD");
  });
});

describe("what it is working on", () => {
  const source = times(
    12,
    (at) => `export function discount${at}(order) { return order.gross * ${at + 30}; }`,
  );

  test.each([10, 60])("a file that it edits outlasts %i passing logs", async (runs) => {
    const text = await compacted(
      [
        user("Fix the discounts."),
        ...step("read_file", { path: "discount.js" }, source.join("\n")),
        ...step(
          "edit",
          { path: "discount.js", old_string: "gross * 30;", new_string: "net * 30;" },
          "ok",
        ),
        ...times(runs, (at) => step("bash", { command: `npm test -- part${at}` }, filler(700, at))),
      ],
      6000,
    );
    for (const line of source.slice(1)) expect(text).toContain(line);
    expect(text).toContain("net * 30;");
    expect(/<windrow-recap.*recap>/s.exec(text)?.[0] ?? "").not.toContain(source[0]);
  });

  test("the one read of a file outlasts old copies of another", async () => {
    const version = (number) => times(45, (at) => `let v${number}_${at} = ${at};`).join("\n");
    const reads = times(20, (at) => step("read_file", { path: "app.js" }, version(at)));
    expect(
      await compacted(
        [user("Go."), ...step("read_file", { path: "discount.js" }, source.join("\n")), ...reads],
        7000,
      ),
    ).toContain(source.join("\n"));
  });
});
