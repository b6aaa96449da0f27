import { isBoundToPrefix } from "@windrow/messages";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compact, ContextTooSmallError, countRequest, createCompactor, recall } from "./index.js";
import {
  count,
  deepFreeze,
  faultsIn,
  requestsIn,
  scripted,
  stringsIn,
  textOf,
} from "./test-support/build.js";
import { conversation } from "./test-support/conversations.js";

const limit = fc.oneof(fc.integer({ min: 1, max: 700 }), fc.integer({ min: 700, max: 6000 }));
const roomy = fc.integer({ min: 1500, max: 6000 });
const numRuns = Number(process.env.WINDROW_RUNS ?? 60);

function holds(limits, check) {
  const property = fc.asyncProperty(
    conversation,
    limits,
    ({ format, messages, turns }, maxTokens) =>
      check(deepFreeze(messages), { format, maxTokens, count, family: "openai" }, turns),
  );
  return fc.assert(property, { numRuns, endOnFailure: true });
}

async function orRefusal(result) {
  return result.catch((error) => {
    if (!(error instanceof ContextTooSmallError)) throw error;
    expect(error.needed).toBeGreaterThan(error.maxTokens);
    // The generated newest step holds at most 120 tokens of reasoning and three calls.
    expect(error.maxTokens).toBeLessThan(700);
  });
}

const partsOf = (format, messages) => messages.flatMap((message) => format.read(message).parts);

describe("in every format", () => {
  test("Fits, with a summary as long as the summariser likes", () =>
    holds(limit, async (messages, options) => {
      const { summarize } = scripted(() => "A long story. ".repeat(2000));
      const result = await orRefusal(compact(messages, { ...options, summarize }));
      if (!result) return;
      expect(countRequest(result.messages, options)).toBeLessThanOrEqual(options.maxTokens);
      expect(result.messages.length).toBeGreaterThan(0);
    }));

  test("Valid, well-formed, and JSON input stays JSON", () =>
    holds(limit, async (messages, options) => {
      const result = await orRefusal(compact(messages, options));
      if (!result) return;
      expect(faultsIn(options.format, result.messages)).toEqual([]);
      expect(stringsIn(result.messages).filter((text) => !text.isWellFormed())).toEqual([]);
      const calls = partsOf(options.format, result.messages).filter(
        ({ type }) => type === "tool-call",
      );
      for (const { input } of calls) expect(JSON.parse(input)).toBeTypeOf("object");
    }));

  test("Valid after any message is lost, and the receipt says what was repaired", () =>
    holds(roomy, async (messages, options) => {
      const damaged = messages.toSpliced(options.maxTokens % messages.length, 1);
      const result = await compact(damaged, options);
      expect(faultsIn(options.format, result.messages)).toEqual([]);
      expect(result.receipt.repairs).toEqual(options.format.check(damaged));
    }));

  test("Valid and whole around pins", () =>
    holds(roomy, async (messages, options) => {
      const isPinnable = (message) =>
        JSON.stringify(message).length < 400 &&
        !partsOf(options.format, [message]).some(isBoundToPrefix);
      const pins = messages
        .filter(isPinnable)
        .filter((_, index) => index % 5 === 1)
        .slice(0, 3);
      const result = await compact(messages, {
        ...options,
        maxTokens: options.maxTokens + 1000,
        pin: (message) => pins.includes(message),
      });
      expect(faultsIn(options.format, result.messages)).toEqual([]);
      expect(result.messages.filter((message) => pins.includes(message))).toEqual(pins);
    }));

  test("Untouched: what fits comes back as it is, and so does a result", () =>
    holds(roomy, async (messages, options) => {
      const { summarize, prompts } = scripted();
      const whole = await compact(messages, {
        ...options,
        maxTokens: countRequest(messages, options),
        summarize,
      });
      whole.messages.forEach((message, index) => expect(message).toBe(messages[index]));
      const once = await compact(messages, options);
      const twice = await compact(once.messages, { ...options, summarize });
      expect(twice.messages).toEqual(once.messages);
      expect(prompts).toEqual([]);
      const given = new Set(messages.map((message) => JSON.stringify(message)));
      for (const message of once.messages) {
        if (given.has(JSON.stringify(message))) expect(messages).toContain(message);
      }
    }));

  test("Remembers each request and each changed file, round after round", () =>
    holds(fc.integer({ min: 3500, max: 6000 }), async (messages, options, turns) => {
      let view = [];
      for (const [index, message] of messages.entries()) {
        view.push(message);
        const next = messages[index + 1];
        const startsReply =
          next &&
          options.format.read(next).role === "assistant" &&
          options.format.read(message).role !== "assistant";
        if (startsReply || !next) view = (await compact(view, options)).messages;
      }
      const text = textOf(view);
      for (let turn = 0; turn < turns; turn++) expect(text).toContain(`Request ${turn}:`);
      for (const [path] of textOf(messages).matchAll(/out\/c\w+\.ts/g))
        expect(text).toContain(path);
    }));

  test("Fails safe: a failed summariser gives the model-free result", () =>
    holds(roomy, async (messages, options) => {
      const { summarize, prompts } = scripted(() => Promise.reject(new Error("503 upstream")));
      const result = await compact(messages, { ...options, summarize });
      expect(result.messages).toEqual((await compact(messages, options)).messages);
      if (prompts.length > 0)
        expect(result.receipt.summary).toMatchObject({ status: "failed", cause: "503 upstream" });
    }));

  test("Accountable: the receipt adds up and quotes nothing, and every reference is found", () =>
    holds(roomy, async (messages, options) => {
      const { messages: kept, receipt } = await compact(messages, options);
      expect(JSON.parse(JSON.stringify(receipt))).toEqual(receipt);
      expect(JSON.stringify(receipt)).not.toMatch(/Request|listing|\.ts/);
      expect(receipt.tokensBefore).toBe(countRequest(messages, options));
      expect(receipt.tokensAfter).toBe(countRequest(kept, options));
      const first = kept.findIndex((message, index) => message !== messages[index]);
      expect(receipt.firstChangedIndex).toBe(first === -1 ? null : first);
      for (const reference of new Set(textOf(kept).match(/\bw\d{9}\b/g))) {
        expect(recall(messages, reference, { ...options, maxTokens: 100 })).toMatch(/^<recalled/);
      }
    }));

  test("Repeatable, whichever summary arrives first", () =>
    holds(roomy, async (messages, options) => {
      const run = (delay) => {
        const { summarize } = scripted(async (prompt, index) => {
          for (let tick = 0; tick < delay(index); tick++) await Promise.resolve();
          return `Summary of ${prompt.length} characters.`;
        });
        return compact(messages, { ...options, summarize });
      };
      expect(await run((index) => 30 - 10 * (index % 3))).toEqual(await run(() => 0));
    }));

  test("a recap can be read back, whatever it quotes", () =>
    holds(fc.integer({ min: 700, max: 1500 }), async (messages, options) => {
      const result = await compact(messages, options);
      if (result.recap === undefined) return;
      expect(result.recap.match(/<\/windrow-recap>/g)).toHaveLength(1);
      for (const text of requestsIn(result)) expect(text).toMatch(/^Request/);
    }));

  test("a compactor rebuilt from its state at every step sends the same, extending requests", () =>
    holds(roomy, async (messages, options) => {
      const live = createCompactor(options);
      let state;
      let last = [];
      for (let end = 1; end <= messages.length; end++) {
        const role = (index) => messages[index] && options.format.read(messages[index]).role;
        if (end < messages.length && (role(end) !== "assistant" || role(end - 1) === "assistant"))
          continue;
        const history = messages.slice(0, end);
        const rebuilt = createCompactor({ ...options, state });
        const result = await rebuilt.prepare(history);
        state = JSON.parse(JSON.stringify(rebuilt.state()));
        expect(result).toEqual(await live.prepare(history));
        expect(faultsIn(options.format, result.messages)).toEqual([]);
        expect(countRequest(result.messages, options)).toBeLessThanOrEqual(options.maxTokens);
        if (!result.receipt.compacted) {
          expect(JSON.stringify(result.messages.slice(0, last.length))).toBe(JSON.stringify(last));
        }
        last = result.messages;
      }
    }));
});
