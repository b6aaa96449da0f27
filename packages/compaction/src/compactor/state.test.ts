import { anthropic, gemini, openaiChat } from "@windrow/messages";
import { describe, expect, test } from "vitest";
import { canonicalText, createCompactor } from "../index.js";
import {
  assistant,
  busywork,
  count,
  faultsIn,
  filler,
  scripted,
  step,
  textOf,
  thinking,
  times,
  user,
} from "../test-support/build.js";

const chat = (turns, from = 0) =>
  times(turns, (at) => [user(`Tell me of depot ${from + at}.`), assistant(filler(200, from + at))]);

/** Prepares each history with a new compactor and the state that the one before left. */
async function inTurn(histories, options = {}) {
  const results = [];
  let state;
  for (const history of histories) {
    const { summarize, prompts } = scripted();
    const compactor = createCompactor({ count, maxTokens: 4000, summarize, state, ...options });
    results.push({ ...(await compactor.prepare(history)), prompts });
    state = compactor.state();
  }
  return results;
}

describe("an edit keeps the decisions before it", () => {
  const past = chat(60);
  const asked = [...past, user("Search the archive.")];
  const answered = [...asked, ...step("search", { query: "late" }, filler(20_000))];

  test("regenerating a turn whose result was clipped asks for one summary at most", async () => {
    const [, , again] = await inTurn([asked, answered, asked]);
    expect(again.prompts.length).toBeLessThanOrEqual(1);
    expect(again.recap).toContain("The agent read some files.");
    expect(again.messages.at(-1)).toBe(asked.at(-1));
  });

  test("so does regenerating it after a cold start", async () => {
    const [, again] = await inTurn([answered, asked]);
    expect(again.prompts.length).toBeLessThanOrEqual(1);
  });

  test("editing a message after the fold leaves the request's start as it was", async () => {
    const [first, edited] = await inTurn([asked, [...past, user("Search the ledger.")]]);
    expect(edited.prompts).toEqual([]);
    expect(edited.receipt.warnings).toEqual([]);
    expect(edited.messages.slice(0, -1)).toEqual(first.messages.slice(0, -1));
  });

  test("editing a folded message reads only what follows the last summary before it", async () => {
    const grown = times(10, (at) => [[...chat(10 + 5 * at), user("Go on.")]]);
    const edited = grown.at(-1).with(70, user("Tell me of the harbour."));
    const { prompts, messages } = (await inTurn([...grown, edited])).at(-1);
    expect(prompts.join()).toContain("harbour");
    expect(prompts.join()).not.toContain("listing 10:");
    expect(textOf(messages)).not.toContain("depot 35.");
  });

  test("going back to another branch pays for nothing", async () => {
    const branch = (from) => [...chat(10), ...chat(20, from), user("Go on.")];
    const [first, , back] = await inTurn([branch(100), branch(200), branch(100)]);
    expect(back.prompts).toEqual([]);
    expect(back.messages).toEqual(first.messages);
  });

  test("a step that becomes the newest again is whole, with its thinking", async () => {
    const loop = times(40, (at) =>
      step("read_file", { path: `${at}.ts` }, filler(150, at), {
        before: [thinking(`Step ${at}`)],
      }),
    );
    const history = anthropic.write([user("Go."), ...loop]);
    for (let back = 2; back < 30; back += 4) {
      const shorter = history.slice(0, -back);
      const [, { messages }] = await inTurn([history, shorter], { format: anthropic });
      expect(messages.slice(-2)).toEqual(shorter.slice(-2));
      expect(faultsIn(anthropic, messages)).toEqual([]);
    }
  });
});

test("thinking that followed a recap is not sent after the whole history, once the recap is void", async () => {
  const loop = times(30, (at) => [
    { role: "assistant", parts: [thinking(`Step ${at}`), { type: "text", text: filler(60, at) }] },
    user(`Next, number ${at}.`),
  ]);
  const history = anthropic.write([user("Go."), ...loop]);
  const compactor = createCompactor({ count, maxTokens: 4000, format: anthropic });
  await compactor.prepare(history.slice(0, 41), { force: true, maxTokens: 2000 });
  await compactor.prepare(history, { force: true, maxTokens: 1000 });
  const { messages, receipt } = await compactor.prepare(history.slice(0, 47));
  expect(receipt.warnings.join()).toContain("afresh");
  expect(messages.slice(0, 41)).toEqual(history.slice(0, 41));
  expect(textOf(messages.slice(41))).not.toContain("Step 2");
});

describe("messages are compared by meaning", () => {
  const photo = (url) => [
    { role: "user", parts: [{ type: "media", mediaType: "image/png", url }] },
  ];
  const file = "https://files.example/a.png";
  const isKept = async (before, after) => {
    const rest = [assistant("Seen."), ...chat(30), user("Go on.")];
    const [, second] = await inTurn(
      [before, after].map((start) => [user("Go."), ...start, ...rest]),
    );
    return second.prompts.length === 0 && !second.receipt.compacted;
  };
  const call = (input, output, before = []) => [
    { role: "assistant", parts: [...before, { type: "tool-call", id: "c", name: "find", input }] },
    { role: "tool", parts: [{ type: "tool-result", id: "c", output }] },
  ];

  test.each([
    [
      "key order",
      call('{"a":1,"b":{"c":2,"d":3}}', '[{"x":1,"y":2}]'),
      call('{"b": {"d": 3, "c": 2}, "a": 1}', '[{"y":2,"x":1}]'),
    ],
    ["stripped reasoning", call("{}", "ok", [thinking("Hm.")]), call("{}", "ok")],
    [
      "a signed link in a result",
      call("{}", `See ${file}?sig=a1.`),
      call("{}", `See ${file}?sig=b2.`),
    ],
    ...[
      "X-Amz-Date=2026#&X-Amz-Credential=k#&X-Amz-Signature=#",
      "Expires=#&Signature=#&Key-Pair-Id=K",
      "X-Goog-Date=#&X-Goog-Signature=#",
      "sv=2024&se=#&sp=r&sig=#",
      "alt=media&token=#",
    ].map((query) => [
      query,
      ...["1", "2"].map((n) => photo(`${file}?${query.replaceAll("#", n)}`)),
    ]),
  ])("not by %s", async (_, before, after) => {
    expect(await isKept(before, after)).toBe(true);
    expect(after.map(canonicalText)).toEqual(before.map(canonicalText));
  });

  test.each([
    ["a value", call('{"a":1}', "ok"), call('{"a":2}', "ok")],
    [
      "the last digit of a long id",
      call('{"a":12345678901234567891}', ""),
      call('{"a":12345678901234567892}', ""),
    ],
    ["the order of a list", call("{}", "[1,2]"), call("{}", "[2,1]")],
    ["which file a signed URL names", photo(`${file}?id=1&sig=a`), photo(`${file}?id=2&sig=a`)],
  ])("but by %s", async (_, before, after) => {
    expect(await isKept(before, after)).toBe(false);
  });

  test("a live compactor notices a message that was changed in place", async () => {
    const history = [user("Go north."), ...busywork(40)];
    const compactor = createCompactor({ count, maxTokens: 4000 });
    await compactor.prepare(history);
    history[0].parts[0].text = "Go south.";
    expect(textOf((await compactor.prepare(history)).messages)).not.toContain("north");
  });
});

test("with a pinned reply before the kept calls, the same history gives the same valid request", async () => {
  const history = gemini.write([
    user("Plan."),
    assistant("Read it all."),
    user("Go."),
    ...busywork(40),
  ]);
  const pin = (message) => message === history[1];
  const [first, second] = await inTurn([history, history], { format: gemini, pin });
  expect(second.messages).toEqual(first.messages);
  expect(faultsIn(gemini, second.messages)).toEqual([]);
});

test("every receipt with a recap gives the last folded message's place among the caller's", async () => {
  const history = openaiChat.write([...chat(30), user("Go on.")]);
  // The repair adds a result, which must not shift the index.
  const unanswered = openaiChat.write([user("Look."), step("look", {}, "")[0]]);
  for (const start of [[{ role: "system", content: "Be brief." }], unanswered]) {
    const whole = [...start, ...history];
    for (const { receipt, messages } of await inTurn([whole, whole], { format: openaiChat })) {
      expect(messages).not.toContain(whole[receipt.lastFoldedIndex]);
      expect(textOf(messages.slice(-(whole.length - receipt.lastFoldedIndex - 1))[0])).toContain(
        whole[receipt.lastFoldedIndex + 1].content.slice(0, 17),
      );
    }
  }
});
