import { compact, countRequest } from "@windrow/compaction";
import { aiSdk, anthropic, bedrock, gemini, ollama } from "@windrow/messages";
import { openaiChat, openaiResponses } from "@windrow/messages";
import { countTokens as count } from "@windrow/tokens/o200k";
import { expect, test } from "vitest";
import { step, steps, user } from "../test-support/steps.js";
import { gatherFigures } from "./figures.js";
import { renderInspection } from "./index.js";
import { inspect } from "./inspection.js";
import { createModel } from "./page/client/model.js";
import { gatherData } from "./page/data.js";

const sum = (values) => values.reduce((a, b) => a + b, 0);
const logOf = (format, chat, more = {}) => ({
  kind: format.name,
  format,
  messages: format.write(chat.map(openaiChat.read)),
  warnings: [],
  ...more,
});

const chat = [
  user("Read the files."),
  ...steps(60),
  ...step("big", "dump", {}, "a line of the dump\n".repeat(900)),
];

test.each([openaiChat, openaiResponses, anthropic, gemini, aiSdk, bedrock, ollama])(
  "in $name, the figures add up, and the page knows each request that compact would give",
  async (format) => {
    const beside = { system: "Be brief.", tools: [{ name: "dump", description: "Dumps it." }] };
    const log = logOf(format, chat, beside);
    const options = { format, count, ...beside };
    const inspection = await inspect(log, { maxTokens: 3000 });
    const { tokens, kinds, tools, compaction } = gatherFigures(inspection);
    expect(tokens).toBe(countRequest(log.messages, options));
    expect(sum(kinds.map((kind) => kind.tokens))).toBe(tokens - countRequest([], { format }));
    expect(tools.map(({ name, calls }) => [name, calls])).toEqual([
      ["read_file", 60],
      ["dump", 1],
    ]);

    const model = createModel(gatherData(inspection));
    const compacted = [];
    let [result, seen] = [{ messages: [] }, 0];
    for (const [at, point] of model.requests.entries()) {
      const messages = [...result.messages, ...log.messages.slice(seen, (seen = point.after))];
      result = await compact(messages, { ...options, maxTokens: 3000 });
      const { tokensBefore, tokensAfter } = result.receipt;
      if (result.receipt.compacted) compacted.push({ request: at + 1, tokensBefore, tokensAfter });
      expect(point.tokens).toBe(tokensAfter);

      const held = model.rows.flatMap((row) => model.findSent(row, model.findPhase(row, at + 1)));
      const parts = result.messages.flatMap((message) => format.read(message).parts);
      expect(held.slice(2).map(({ text }) => text)).toEqual(
        parts.map((part) => part.text ?? part.input ?? part.output),
      );
    }
    expect(compaction.list).toEqual(compacted);
    expect(model.findRecap(model.requests.length).items[0].text).toBe(result.recap);

    const states = inspection.replay.histories.map((history) => history.map(({ state }) => state));
    expect([states[0], states.at(-1)]).toEqual([["kept", "quoted"], ["clipped"]]);
    expect(states.map((each) => each.at(-1) === "kept")).toEqual(
      log.messages.map((message) => result.messages.includes(message)),
    );
    expect(compaction.fates.masked).toBe(
      JSON.stringify(result.messages).split(" masked, ").length - 1,
    );
  },
);

test("a stray result is marked as repaired", async () => {
  const stray = { role: "tool", tool_call_id: "nobody", content: "stray" };
  const log = logOf(openaiChat, [user("Go."), stray, ...steps(1)]);
  const { replay, problems } = await inspect(log, { maxTokens: 2500 });
  expect(problems).toMatchObject([{ code: "orphan-result", index: 1 }]);
  const states = replay.histories.map((history) => history.at(-1).state);
  expect(states).toEqual(["kept", "repaired", "kept", "kept"]);
});

test("messages are ranked by all that they hold, and each part has its own author", async () => {
  const result = (id, words) => ({
    type: "tool_result",
    tool_use_id: id,
    content: "a ".repeat(words),
  });
  const call = (id) => ({ type: "tool_use", id, name: "read", input: {} });
  const text = (text) => ({ type: "text", text });
  const messages = [
    user("word ".repeat(500)),
    { role: "assistant", content: [call("a"), call("b")] },
    user([result("a", 300), result("b", 400), text("<harness>Idle.</harness>"), text("Stop.")]),
  ];
  const inspection = await inspect({ ...logOf(anthropic, []), messages }, {});
  expect(gatherFigures(inspection).largest).toMatchObject([
    { index: 2, item: 1, tokens: inspection.messages[2].tokens },
    { index: 0 },
    { index: 1 },
  ]);
  const names = gatherData(inspection).rows[2].items.map(({ name }) => name);
  expect(names).toEqual(["read result", "read result", "Harness", "User"]);
});

test("the page grows with the transcript, and not with requests times messages", async () => {
  const measure = async (length) => {
    const log = logOf(openaiChat, [user("Read the files."), ...steps(length)]);
    return (await renderInspection({ ...log, name: "chat", maxTokens: 3000 })).length;
  };
  const [none, some, many] = [await measure(0), await measure(100), await measure(400)];
  expect((many - none) / (some - none)).toBeLessThan(5);
});
