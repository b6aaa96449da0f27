// What would mislead alone is kept together with what corrects it, at every size of recap.
import { expect, test } from "vitest";
import { compact, handOver } from "../index.js";
import {
  assistant,
  busywork,
  count,
  filler,
  step,
  textOf,
  times,
  user,
} from "../test-support/build.js";

const wordy = "as we went over at some length during our call earlier in the day ".repeat(3);

// Each row: the messages, a text that misleads alone, and the text that must come with it.
// prettier-ignore
const ROWS = [
  ["a booking and its cancellation",
    [step("create_booking", { place: "pier" }, { id: "BK-771" }), step("cancel_booking", { id: "BK-771", reason: wordy }, { note: wordy })],
    "create_booking", "cancel_booking"],
  ["a run that passed and the next, which failed",
    [step("bash", { command: "make check" }, "Exit code: 0"), step("bash", { command: "make check" }, `Exit code: 2\nerror: ${wordy}`)],
    "make check → ok", "failed, exit 2"],
  ["an old balance and the new one",
    [step("get_balance", {}, { owner: "ACC-4471", cents: 520050 }), step("get_balance", {}, { cents: 20 })],
    "520050", "cents=20"],
  ["a record and the change to it",
    [step("get_booking", { booking_id: "QWERTY" }, { cabin: "business", flight: "HAT028" }), step("downgrade", { booking_id: "QWERTY", note: wordy }, { note: wordy })],
    "cabin=business", "downgrade(booking_id=QWERTY"],
  ["a retry and the attempt that may have worked",
    [step("transfer", { cents: 900 }, `Error: timed out ${wordy}`), step("transfer", { cents: 900 }, { id: "TR-2002" })],
    "TR-2002", "timed out"],
  ["an offer and its refusal",
    [assistant("Shall I close account ACC-4471?"), user("No"), assistant("Shall I send a statement?"), user("No")],
    "close account", "ACC-4471?\nuser: No"],
  ["an item and its heading",
    [step("delegate", { goal: "Check" }, `Report\n## False claims\n${filler(60)}\n## Confirmed, ${wordy}\n${filler(60, 1)}\n- Revenue of FY2031_Q4 was 2.1B`)],
    "Revenue", "## Confirmed"],
  ["a field and its record",
    [step("list_orders", {}, times(30, (at) => `- order: ORD-${8800 + at}\n  parcel: PX-${500 + at}A`).join("\n")), assistant("I see PX-517A.")],
    "parcel: PX-517A", "ORD-8817 ⏎ parcel: PX-517A"],
];

test.each(ROWS)("%s", async (_, steps, misleading, correcting) => {
  const messages = [user("Go."), ...steps.flat(), ...busywork(6, 200), user("Go on.")];
  const recaps = [];
  for (let maxTokens = 120; maxTokens < 3000; maxTokens = Math.ceil(maxTokens * 1.12))
    recaps.push((await handOver(messages, { maxTokens, count })).recap);
  const showing = recaps.filter((recap) => recap.includes(misleading));
  expect(showing.length).toBeGreaterThan(0);
  for (const recap of showing) expect(recap).toContain(correcting);
});

test.each([700, 1200, 2500, 4000])(
  "the newest failure outlasts older work, in %i tokens",
  async (maxTokens) => {
    const commits = times(8, (at) =>
      step("bash", { command: `git commit -m "part ${at}"` }, `[main 4b${at}c9d] part ${at}`),
    );
    const failure = step(
      "bash",
      { command: "go test" },
      `Exit code 1\n${filler(200)}\n  tax_test.go:88: want 1050, got 1049\nFAIL`,
    );
    const { messages } = await compact([user("Go."), ...commits, ...failure, ...busywork(6, 900)], {
      maxTokens,
      count,
    });
    expect(textOf(messages)).toContain("want 1050, got 1049");
  },
);

test("the one row of a batch that failed outlasts those that worked", async () => {
  const results = times(40, (at) => ({
    order: `ORD-${7000 + at}`,
    status: at === 27 ? "declined" : "refunded",
  }));
  const { recap } = await handOver(
    [user("Go."), ...step("refund_batch", {}, { success: true, results })],
    { maxTokens: 200, count },
  );
  expect(recap).toContain("ORD-7027, status=declined");
  expect(recap).not.toContain("→ ok");
});

test("the file in hand has room beside a long record of findings and changed files", async () => {
  const past = times(60, (at) => [
    user(`Now look at part ${at} of the importer, and tell me what is wrong with it.`),
    ...step("write_file", { path: `src/importer/part_${at}.py`, content: "pass" }, "ok"),
    assistant(
      `Part ${at} dropped rows whose column_${at} was empty, because check_${at} returned early.`,
    ),
  ]);
  const source = times(20, (at) => `    total += row[${at}] * weight`).join("\n");
  const read = step("read_file", { path: "sum.py" }, source);
  const { recap } = await handOver(
    [
      ...past,
      ...read,
      ...times(5, (at) =>
        step("bash", { command: `make part_${at}` }, "Exit code 1\nfatal: no rule"),
      ),
    ],
    { maxTokens: 1000, count },
  );
  expect(recap).toContain(source);
});

test("every action outlasts the look-ups that led to it", async () => {
  const legs = (at) =>
    times(4, (leg) => ({ flight: `WR${at}0${leg}`, date: "2031-05-21", seats: 9 }));
  const searches = times(12, (at) => step("search_flights", { route: at }, legs(at)));
  const changes = times(4, (at) =>
    step(
      "change_booking",
      { booking_id: `BK-40${at}`, legs: legs(at) },
      { paid: 90, legs: legs(at) },
    ),
  );
  const { recap } = await handOver([user("Move all four."), ...searches, ...changes], {
    maxTokens: 1300,
    count,
  });
  expect(recap).toMatch(/<omitted.* lookups=/);
  expect(recap.match(/^call: change_booking/gm)).toHaveLength(4);
});

test("an action does not go because many small ones followed on the same record", async () => {
  const notes = times(200, (at) =>
    step("add_note", { order_id: "A-123", text: `note ${at}` }, "ok"),
  );
  const refund = step("issue_refund", { order_id: "A-123", cents: 900 }, { id: "RF-5521" });
  const { recap } = await handOver([user("Go."), ...refund, ...notes], { maxTokens: 1500, count });
  expect(recap).toContain("RF-5521");
});
