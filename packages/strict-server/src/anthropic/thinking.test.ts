import { expect, test } from "vitest";
import { assistant, serve, user } from "../test-support/client.js";

const API = "anthropic";
const DROP = {
  thinking: { type: "adaptive", block_binding: { prefix_mismatch_behavior: "drop_block" } },
};
const BETA = { headers: { "anthropic-beta": "other, thinking-binding-controls-2026-08-01" } };

/** Three tool rounds with thinking, at messages 1, 3 and 5. The last round is open. */
async function converse(options = {}) {
  const server = await serve({
    reply: () => ({ reasoning: "Hmm.", calls: [{ name: "f" }] }),
    ...options,
  });
  const messages = [user("Go")];
  async function extend(...args) {
    const { content } = await server.json(API, messages, ...args);
    messages.push(
      assistant(content),
      user([{ type: "tool_result", tool_use_id: content.at(-1).id, content: "ok" }]),
    );
  }
  for (let round = 0; round < 3; round++) await extend();
  return { ...server, messages, extend };
}
const strip = (messages, ...indexes) => indexes.map((index) => messages[index].content.shift());
const close = (messages) => messages.push(assistant("Done."), user("Next"));
const shorten = (messages) => (messages[2].content[0].content = "cut");

test.each([
  ["nothing changed", () => {}, "accepted"],
  [
    "a cache mark added",
    (m) => (m[0] = user([{ type: "text", text: "Go", cache_control: { type: "ephemeral" } }])),
    "accepted",
  ],
  ["changed thinking", (m) => (m[1].content[0].thinking = "No."), "400 changed-reasoning"],
  ["a lost signature", (m) => delete m[1].content[0].signature, "400 changed-reasoning"],
  [
    "a summary in place of the first message",
    (m) => (m[0] = user("Summary")),
    "400 stale-thinking",
  ],
  ["a shortened result", shorten, "400 stale-thinking"],
  ["a dropped turn", (m) => m.splice(1, 2), "400 stale-thinking"],
  [
    "an edit, and later thinking removed",
    (m) => [shorten(m), strip(m, 3, 5), close(m)],
    "accepted",
  ],
  ["all thinking removed", (m) => [strip(m, 1, 3, 5), close(m)], "accepted"],
  ["the oldest thinking removed", (m) => strip(m, 1), "accepted"],
  ["a gap", (m) => strip(m, 3), "400 stale-thinking"],
  ["the open round's thinking removed", (m) => strip(m, 5), "400 missing-reasoning"],
])("%s", async (_, edit, expected) => {
  const { messages, verdict } = await converse();
  edit(messages);
  expect(await verdict(API, messages)).toBe(expected);
});

test.each([{ system: "New" }, { tools: [{ name: "g", input_schema: {} }] }])(
  "a change to %o",
  async (extra) => {
    const { messages, json } = await converse();
    expect((await json(API, messages, extra)).error.message).toMatch(
      /^messages\.1\.content\.0: .*bound to a different conversation/,
    );
  },
);

test("thinking made after an edit is valid, until older thinking is put back", async () => {
  const { messages, verdict, extend } = await converse();
  const [first] = strip(messages, 1, 3, 5);
  close(messages);
  await extend();
  expect(await verdict(API, messages)).toBe("accepted");
  messages[1].content.unshift(first);
  expect(await verdict(API, messages)).toBe("400 stale-thinking");
});

test("drop_block drops stale blocks, lists them and is needed while they remain", async () => {
  const { messages, json, verdict, extend, requests } = await converse();
  shorten(messages);
  await extend(DROP, BETA);
  expect((await json(API, messages, DROP, BETA)).input_transformations).toEqual(
    [3, 5].map((n) => ({
      type: "thinking_dropped",
      path: `messages.${n}.content.0`,
      reason: "prefix_binding_mismatch",
    })),
  );
  const turns = requests.at(-1).steps.filter(({ role }) => role === "assistant");
  expect(turns.map(({ reasoning }) => reasoning)).toEqual(["Hmm.", "", "", "Hmm."]);
  expect(await verdict(API, messages)).toBe("400 stale-thinking");
});

test("drop_block needs its beta header", async () => {
  const { messages, verdict } = await converse();
  expect(await verdict(API, messages, DROP)).toBe("400 missing-beta");
});

test.each([0, 1])("empty and redacted thinking must both come back (block %i)", async (lost) => {
  const reply = () => ({ reasoning: "", redactedReasoning: true, calls: [{ name: "f" }] });
  const { messages, verdict } = await converse({ reply });
  expect(await verdict(API, messages)).toBe("accepted");
  messages[5].content.splice(lost, 1);
  expect(await verdict(API, messages)).toBe("400 missing-reasoning");
});

test.each([
  [{ boundThinking: false }, shorten],
  [{ allowStrippedToolRound: true }, (m) => strip(m, 5)],
])("%o relaxes its rule", async (options, edit) => {
  const { messages, verdict } = await converse(options);
  edit(messages);
  expect(await verdict(API, messages)).toBe("accepted");
});

test("another server accepts the same conversation", async () => {
  const { messages } = await converse();
  expect(await (await serve()).verdict(API, messages)).toBe("accepted");
});

test("all thinking may be left out in an open round, except under a fixed budget", async () => {
  const { messages, verdict } = await converse();
  strip(messages, 1, 3, 5);
  expect(await verdict(API, messages)).toBe("accepted");
  const thinking = { type: "enabled", budget_tokens: 1024 };
  expect(await verdict(API, messages, { thinking })).toBe("400 missing-reasoning");
});

test("a model from before 5.1 lets thinking outlive an edit", async () => {
  const { messages, verdict } = await converse();
  shorten(messages);
  expect(await verdict(API, messages, { model: "claude-opus-4-8" })).toBe("accepted");
  expect(await verdict(API, messages, { model: "claude-opus-5-5" })).toBe("400 stale-thinking");
});
