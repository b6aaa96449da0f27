import { describe, expect, test } from "vitest";
import { generate, ModelError, toSummarizer } from "./index.js";
import { collect, HELLO, streamed, user } from "./test-support/setup.js";
import { scriptedModel } from "./testing.js";

describe("scriptedModel", () => {
  test("plays its replies in order, as streams", async () => {
    const failure = new ModelError("Busy", { kind: "overloaded" });
    const model = scriptedModel([
      { reasoning: "Hm.", text: "One two", calls: [{ name: "read" }] },
      failure,
    ]);
    const events = await collect(model.stream(HELLO));
    expect(events.map(({ type }) => type)).toEqual([
      "reasoning",
      "text",
      "text",
      "tool-call",
      "finish",
    ]);
    expect([streamed(events, "text"), events.at(-1).stopReason]).toEqual(["One two", "tool_calls"]);
    await expect(generate(model, HELLO)).rejects.toBe(failure);
    await expect(generate(model, HELLO)).rejects.toThrow("no reply number 3");
  });

  test("enforces its actual window, by its own count", async () => {
    const model = scriptedModel(["Fits"], { actualWindow: 20, count: (text) => text.length });
    const ask = (length) => generate(model, { system: "ab", messages: [user("x".repeat(length))] });
    await expect(ask(15)).rejects.toMatchObject({
      kind: "context_overflow",
      limit: 20,
      requested: 21,
    });
    expect(await ask(14)).toMatchObject({
      text: "Fits",
      usage: { inputTokens: 20, outputTokens: 4 },
    });
  });

  test("names a message that is a provider's own", async () => {
    const messages = [user("Hi"), { role: "user", content: "Hi" }];
    await expect(generate(scriptedModel([]), { messages })).rejects.toThrow(
      "messages[1] has no parts",
    );
  });

  test("can be aborted while its script waits", async () => {
    const model = scriptedModel(() => new Promise(() => {}));
    await expect(
      generate(model, { ...HELLO, signal: AbortSignal.timeout(1) }),
    ).rejects.toMatchObject({ name: "TimeoutError" });
  });
});

describe("toSummarizer", () => {
  test("gives the text alone, within both output limits", async () => {
    const model = scriptedModel(() => ({ reasoning: "Hm.", text: "Summary" }), {
      maxOutputTokens: 500,
    });
    expect(await toSummarizer(model)("Prompt", { maxTokens: 100 })).toBe("Summary");
    await toSummarizer(model)("Prompt", { maxTokens: 900 });
    expect(model.requests).toMatchObject([
      { messages: [user("Prompt")], maxOutputTokens: 100 },
      { maxOutputTokens: 500 },
    ]);
  });

  test("asks again with the model's own limit when reasoning took all the room", async () => {
    const model = scriptedModel([{ reasoning: "Hm.", stopReason: "length" }, "Summary"]);
    expect(await toSummarizer(model)("Prompt", { maxTokens: 100 })).toBe("Summary");
    expect(model.requests.map(({ maxOutputTokens }) => maxOutputTokens)).toEqual([100, undefined]);
  });

  test.each([
    [{ text: "I cannot.", stopReason: "refusal" }, "content_filter"],
    [{ text: "Let me look.", calls: [{ name: "read" }] }, "invalid_response"],
    [{ reasoning: "Hm.", stopReason: "length" }, "invalid_response"],
    [" \n", "invalid_response"],
  ])("rejects %j", async (reply, kind) => {
    await expect(toSummarizer(scriptedModel([reply]))("Prompt")).rejects.toMatchObject({ kind });
  });
});
