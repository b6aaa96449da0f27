// A compactor in a chat product, through random edits, restarts and faults of its provider.
import { anthropic } from "@windrow/messages";
import fc from "fast-check";
import { expect, test } from "vitest";
import { countRequest, createCompactor } from "../index.js";
import {
  assistant,
  deepFreeze,
  faultsIn,
  filler,
  FORMATS,
  step,
  textOf,
  thinking,
  user,
} from "../test-support/build.js";

const MAX_TOKENS = 3000;
const count = (text) => Math.ceil(text.length / 4);
const size = fc.oneof(
  { weight: 8, arbitrary: fc.nat(500) },
  { weight: 1, arbitrary: fc.nat(5000) },
);
const sometimes = (arbitrary, once) =>
  fc.oneof({ weight: once - 1, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary });

const move = fc.record({
  kind: fc.oneof(
    { weight: 6, arbitrary: fc.constantFrom("work", "work", "ask") },
    { weight: 2, arbitrary: fc.constantFrom("edit", "rewind", "rewind", "branch") },
  ),
  size,
  place: fc.nat(30),
  restart: sometimes(fc.constantFrom("saved", "saved", "older", "lost"), 3),
  usage: sometimes(fc.constantFrom(0, NaN, 0.05, 0.4, 2, 4, 50), 6),
  overflow: sometimes(
    fc.constantFrom({}, { limit: 50 }, { limit: 1500 }, { limit: 2000, requested: 90_000 }),
    10,
  ),
  summarizer: sometimes(fc.constantFrom("throws", "blank", "rambles", "aborts"), 4),
});

const scenario = fc.record({
  // Anthropic's has the most rules.
  format: fc.constantFrom(...FORMATS, anthropic, anthropic),
  moves: fc.array(move, { minLength: 20, maxLength: 45 }),
  /** The provider's tokens for each of ours, and its real window. */
  ratio: fc.constantFrom(1, 1.3),
  window: fc.constantFrom(Infinity, 2400),
  summarizeAhead: fc.boolean(),
  isInContext: fc.boolean(),
  autoRecall: fc.boolean(),
});

/** `turns` after `move`. Each turn ends where a request is due, and the user's texts are unique. */
function play(turns, { kind, size, place }, at, format) {
  const question = user(`Question q${at}q about listing ${place}. ${filler(size >> 2, at)}`);
  const asking = turns.length === 0 ? [question] : [assistant(filler(size + 1, at)), question];
  if (turns.length === 0 || kind === "ask") return [...turns, asking];
  if (kind === "rewind") return turns.slice(0, Math.max(1, turns.length - (place % 4)));
  if (kind === "work") {
    const before = format.name === "anthropic" ? [thinking(`Step ${at}`)] : [];
    return [...turns, step("read_file", { path: `${at}.ts` }, filler(size + 1, at), { before })];
  }
  const edited = place % turns.length;
  const changed = turns.with(edited, edited === 0 ? [question] : asking);
  return kind === "branch" ? changed.slice(0, edited + 1) : changed;
}

/** The thinking in `request` that does not follow the request which it answered. */
function voidThinking(request, answered) {
  return request.flatMap(({ content }, at) => {
    const prefix = answered.get(content?.[0]?.thinking);
    return prefix && prefix !== JSON.stringify(request.slice(0, at)) ? content[0].thinking : [];
  });
}

const questionsIn = (value) => textOf(value).match(/\bq\d+q\b/g) ?? [];

async function run({ format, moves, ratio, window, isInContext, ...features }) {
  const scale = { format, count, system: filler(300) };
  const faults = [];
  const answered = new Map();
  function check(request, requestPatch) {
    if (!requestPatch) faults.push(...voidThinking(request, answered));
    faults.push(...faultsIn(format, request));
    if (countRequest(request, scale) > MAX_TOKENS) faults.push("too long");
  }

  let [mood, cutOff] = [];
  // It repeats the questions that it reads, so a summary of messages that are gone shows.
  async function summarize(prompt) {
    if (mood === "aborts") cutOff.abort();
    if (mood === "throws") throw new Error("503");
    if (mood === "blank") return " ";
    return `Asked: ${questionsIn(prompt).join(" ")}. ${mood === "rambles" ? filler(3000) : ""}`;
  }
  function summarizeInContext(request, { requestPatch }) {
    check(request, requestPatch);
    return summarize(request);
  }
  const options = {
    ...scale,
    ...features,
    maxTokens: MAX_TOKENS,
    summarize,
    ...(isInContext && { summarizeInContext }),
  };

  let [compactor, turns] = [createCompactor(options), []];
  const saved = [];
  for (const [at, move] of moves.entries()) {
    turns = play(turns, move, at, format);
    const history = deepFreeze(format.write(turns.flat()));
    // No compactor can know what the caller's own edit has voided, or what a lost state had sent.
    if (move.kind === "edit" || (move.restart ?? "saved") !== "saved") answered.clear();
    if (move.restart) {
      const state = { saved: saved.at(-1), older: saved.at(-3) }[move.restart];
      compactor = createCompactor({ ...options, state });
    }
    [mood, cutOff] = [move.summarizer, new AbortController()];
    if (mood === "aborts") {
      await compactor.prepare(history, { signal: cutOff.signal }).catch(() => {});
      mood = undefined;
    }

    for (let spurious = move.overflow; ; spurious = undefined) {
      const { messages, receipt, requestPatch } = await compactor.prepare(history);
      check(messages, requestPatch);
      expect(faults).toEqual([]);
      expect(receipt.tokensAfter).toBeLessThanOrEqual(receipt.maxTokens);
      const asked = questionsIn(history);
      expect(questionsIn(messages).filter((question) => !asked.includes(question))).toEqual([]);

      const real = Math.ceil(ratio * countRequest(messages, scale));
      const refusal = spurious ?? (real > window && { limit: window, requested: real });
      if (!refusal) {
        compactor.reportUsage(real * (move.usage ?? 1));
        answered.set(`Step ${at + 1}`, JSON.stringify(messages));
        break;
      }
      expect(compactor.reportOverflow(refusal), "the turn is answered").toBe(true);
    }
    saved.push(compactor.state());
  }
}

test("every request fits, is valid and holds nothing that was edited away, and every turn is answered", () =>
  fc.assert(fc.asyncProperty(scenario, run), {
    numRuns: Number(process.env.WINDROW_RUNS ?? 20),
    // Shrinking a whole conversation takes minutes.
    endOnFailure: true,
  }));
