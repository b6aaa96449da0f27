import { countRequest as countByTiktoken } from "@windrow/strict-server";
import { describe, expect, test } from "vitest";
import { compact, ContextTooSmallError, countRequest } from "./index.js";
import { count, faultsIn } from "./test-support/build.js";
import { shareKept, transcripts } from "./test-support/transcripts.js";

// These facts are mostly old commands, which compaction gives up for file text and findings. So the
// floors only guard against a collapse. The benchmark's hindsight measure says how well it chooses.
const TARGETS = { 8000: 0.35, 32000: 0.86, 128000: 0.95 };
const mean = (values) => values.reduce((total, value) => total + value) / values.length;

function tiktokenCount(messages, { format, system, tools }) {
  const body = {
    messages,
    input: messages,
    contents: messages,
    system,
    systemInstruction: system,
    tools,
  };
  const { [format.name === "anthropic" ? "systemInstruction" : "system"]: _, ...request } = body;
  return countByTiktoken(format.name, request);
}

/** Checks that the result fits and is valid, and scores it. A refusal must be the system prompt's fault. */
async function score({ name, messages, options, facts }, maxTokens, counter) {
  try {
    const result = await compact(messages, { ...options, maxTokens, count: counter });
    expect(tiktokenCount(result.messages, options), name).toBeLessThanOrEqual(maxTokens);
    expect(faultsIn(options.format, result.messages), name).toEqual([]);
    return shareKept(facts, options.format, result.messages);
  } catch (error) {
    if (!(error instanceof ContextTooSmallError)) throw error;
    const leading = messages.slice(
      0,
      messages.findIndex((m) => options.format.read(m).role !== "system"),
    );
    expect(countRequest(leading, { ...options, count: counter }), name).toBeGreaterThan(
      maxTokens - 100,
    );
    return 0;
  }
}

const sizes = new Map(
  transcripts.map((each) => [each, countRequest(each.messages, { ...each.options, count })]),
);
const largerThan = (limit) => transcripts.filter((each) => sizes.get(each) > limit);

describe.each(Object.keys(TARGETS).map(Number))("at %i tokens", (limit) => {
  test("every result fits and is valid, and enough facts are kept", async () => {
    const scores = [];
    for (const each of transcripts) {
      const kept = await score(each, limit, count);
      if (sizes.get(each) > limit) scores.push(kept);
    }
    console.log(
      `${limit}: ${(mean(scores) * 100).toFixed(1)}% of facts, over ${scores.length} transcripts`,
    );
    expect(mean(scores)).toBeGreaterThanOrEqual(TARGETS[limit]);
  });

  test("with the default counter too, every result fits by tiktoken's count", async () => {
    expect(transcripts.length).toBeGreaterThan(0);
    for (const each of transcripts) await score(each, limit, undefined);
  });
});

test("at 32k, every request is kept", async () => {
  for (const { name, messages, options, requests } of largerThan(32000)) {
    const result = await compact(messages, { ...options, maxTokens: 32000, count });
    if (requests.length > 0)
      expect(shareKept(requests, options.format, result.messages), name).toBe(1);
  }
});

// Each compaction may give up more old commands, so a whole run ends with fewer than one compaction.
test("replayed step by step at 32k, the transcripts end valid and with most of their facts", async () => {
  const known = new Map();
  const remembering = (text) => known.get(text) ?? known.set(text, count(text)).get(text);
  const scores = [];
  for (const each of largerThan(32000)) {
    const options = { ...each.options, maxTokens: 32000, count: remembering };
    let view = [];
    for (const [index, message] of each.messages.entries()) {
      view.push(message);
      const next = each.messages[index + 1];
      if (next && options.format.read(next).role !== "assistant") continue;
      view = (await compact(view, options)).messages;
    }
    expect(faultsIn(options.format, view), each.name).toEqual([]);
    scores.push(shareKept(each.facts, options.format, view));
  }
  console.log(`replayed: ${(mean(scores) * 100).toFixed(1)}% of facts`);
  expect(mean(scores)).toBeGreaterThanOrEqual(0.78);
});
