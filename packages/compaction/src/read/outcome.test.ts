import { expect, test } from "vitest";
import { factsIn, recapOf, step } from "../test-support/build.js";

const eventsAfter = async (...steps) => factsIn(await recapOf(...steps)).events;
const verdictOf = async (name, result, input = { id: "X1" }) =>
  (await eventsAfter(step(name, input, result)))[0].outcome.verdict;

test.each([
  ["<reply><success>false</success><note>Sold out</note></reply>"],
  [{ statusCode: 200, body: '{"success":false}' }],
  ['HTTP/1.1 200 OK\n\n{"error":"sold out"}'],
  [{ success: true, data: { payment: { status: "declined" } } }],
  [{ status: "completed", conclusion: "failure" }],
  [{ success: true, imported: 0, failed: 200 }],
  [{ ok: true, requires_confirmation: true }],
  [{ status: "success", executed: false }],
  ["Successfully checked the card. Payment declined."],
  [{ success: true }, { dry_run: true }],
])("%j is not ok", async (result, input) =>
  expect(await verdictOf("book_room", result, input)).not.toBe("ok"),
);

test.each([
  [{ success: true, error: null, errors: [], failed: 0 }],
  [{ status: "ok", error: "none", dry_run: false }],
  ["Saved with no errors."],
])("%j is ok", async (result) => expect(await verdictOf("book_room", result)).toBe("ok"));

test.each([
  ["decline_meeting", { id: "e1", status: "declined" }],
  ["reject_expense", { id: "e1", status: "rejected" }],
  ["transfer", { error: { code: 0, message: "Success" } }],
  ["add_account", { id: "e1", code: 404 }],
  ["calculate_mean", { mean: 4.2, error: 0.03 }],
  ["get_checks", { state: "failure" }],
  ["unsubscribe", "You will get no more mail. Cannot be undone."],
  ["request_consent", "The user declined the newsletter. Preference saved."],
  ["start_instance", { id: "i-1", state: "running" }],
  ["refund_all", { status: "partial", refunded: ["A-1"], errors: ["A-2"] }],
])("%s that gives %j is only quoted", async (name, result) =>
  expect(await verdictOf(name, result)).toBe("unknown"),
);

test("a job is said to have ended only where that is known", async () => {
  const started = step("export", {}, { job_id: "job_7", status: "queued" });
  const laterAfter = async (news) => (await eventsAfter(started, news))[0].later;
  expect(await laterAfter(step("get_status", { job_id: "job_7" }, "3 of 9"))).toBe("checked later");
  expect(await laterAfter(step("cancel_job", { job_id: "job_7" }, "ok"))).toBe("ended later");
  const text =
    "<task-notification>\n<task-id>job_7</task-id>\n<status>failed</status>\n</task-notification>";
  expect(await laterAfter([{ role: "user", parts: [{ type: "text", text }] }])).toBe("ended later");
});
