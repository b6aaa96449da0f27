import { compact, countRequest } from "@windrow/compaction";
import { aiSdk, anthropic, gemini, openaiChat, openaiResponses } from "@windrow/messages";
import { countTokens as count } from "@windrow/tokens/o200k";
import { expect, test } from "vitest";
import { step, steps, user } from "../test-support/steps.js";
import { figuresOf, inspect } from "./inspection.js";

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
  ...steps(30),
  ...step("big", "dump", {}, "a line of the dump\n".repeat(900)),
];

test.each([openaiChat, openaiResponses, anthropic, gemini, aiSdk])(
  "in $name, the figures add up, and the replay is that of compact before each request",
  async (format) => {
    const beside = { system: "Be brief.", tools: [{ name: "dump", description: "Dumps it." }] };
    const log = logOf(format, chat, beside);
    const options = { format, count, ...beside };
    const inspection = await inspect(log, 4000);
    const { tokens, kinds, tools, compaction } = figuresOf(inspection);
    expect(tokens).toBe(countRequest(log.messages, options));
    expect(sum(kinds.map((kind) => kind.tokens))).toBe(tokens - countRequest([]));
    expect(tools.map(({ name, calls }) => [name, calls])).toEqual([
      ["read_file", 30],
      ["dump", 1],
    ]);

    let [result, seen] = [{ messages: [] }, 0];
    for (const point of inspection.replay.points) {
      const messages = [...result.messages, ...log.messages.slice(seen, (seen = point.after))];
      result = await compact(messages, { ...options, maxTokens: 4000 });
      expect(point.tokens).toBe(result.receipt.tokensAfter);
    }
    const { outcomes, recap, points } = inspection.replay;
    expect(recap).toBe(result.recap);
    expect(points.at(-1).kinds.recap).toBeGreaterThan(count(recap));
    expect(outcomes.map(({ fate }) => fate === "kept")).toEqual(
      log.messages.map((message) => result.messages.includes(message)),
    );
    expect([outcomes[0].fate, outcomes.at(-1).fate]).toEqual(["folded", "clipped"]);
    expect(compaction.fates.masked).toBe(
      JSON.stringify(result.messages).split(" masked, ").length - 1,
    );
  },
);

test("old results are marked masked, and a stray one repaired", async () => {
  const stray = { role: "tool", tool_call_id: "nobody", content: "stray" };
  const { replay, problems } = await inspect(
    logOf(openaiChat, [user("Go."), stray, ...steps(12)]),
    2500,
  );
  expect(problems).toMatchObject([{ code: "orphan-result", index: 1 }]);
  const fates = replay.outcomes.map(({ fate }) => fate);
  expect(fates.slice(0, 4)).toEqual(["kept", "repaired", "kept", "masked"]);
  expect(replay.outcomes[3].sent.tokens).toBeLessThan(60);
});
