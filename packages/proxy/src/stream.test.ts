import fc from "fast-check";
import { expect, test } from "vitest";
import { relayEvents } from "./stream.js";

const event = (type, fields = {}) =>
  `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
const start = (id) => event("response.created", { response: { id } });
const OVERFLOW = event("error", {
  error: { code: "context_length_exceeded", message: "Too long." },
});
const OUTPUT = event("response.output_text.delta", { delta: "é😀" });
const END = event("response.completed", { response: { usage: { input_tokens: 5 } } });

async function* inChunks(text, cuts) {
  const bytes = Buffer.from(text);
  const ends = [...cuts.map((cut) => cut % bytes.length), bytes.length].sort((a, b) => a - b);
  yield* ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
}

async function relay(first, second, cuts, settings = { canContinue: true, holdMs: 0 }) {
  const usages = [];
  const watch = {
    onUsage: (each) => usages.push(each),
    onOverflow: async (_, mayRetry) => mayRetry && second && inChunks(second, cuts),
    ...settings,
  };
  const chunks = [];
  for await (const chunk of relayEvents(inChunks(first, cuts), watch)) chunks.push(chunk);
  return { text: Buffer.concat(chunks).toString(), usages };
}

const cuts = fc.array(fc.nat(), { maxLength: 12 });

test("a stream passes unchanged wherever it is cut, unless it is retried", async () => {
  const streams = [start(1) + OUTPUT + END, start(1) + OVERFLOW, `: hi\n\n${start(1)}data: {"cut`];
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...streams),
      fc.constantFrom("\n", "\r\n"),
      cuts,
      async (stream, ending, at) => {
        const text = stream.replaceAll("\n", ending);
        const relayed = await relay(text, undefined, at);
        expect(relayed.text).toBe(text);
        expect(relayed.usages).toHaveLength(stream.includes("usage") ? 1 : 0);
      },
    ),
  );
});

test("a retry goes on from the opening that the client has, wherever the streams are cut", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.boolean(),
      fc.constantFrom("", ": ping\n\n"),
      cuts,
      async (hasOpening, ping, at) => {
        const opening = (id) => start(id) + event("response.in_progress");
        const first = ping + (hasOpening ? opening(1) : "") + OVERFLOW;
        const { text } = await relay(first, opening(2) + OUTPUT + END, at);
        expect([1, 2].map((id) => ping + opening(id) + OUTPUT + END)).toContain(text);
      },
    ),
  );
});

test("an opening that may not change waits for the output, and a retry replaces it", async () => {
  await fc.assert(
    fc.asyncProperty(cuts, async (at) => {
      const second = start(2) + OUTPUT + END;
      const settings = { canContinue: false, holdMs: 100_000 };
      expect((await relay(start(1) + OVERFLOW, second, at, settings)).text).toBe(second);
    }),
  );
});

test("such an opening does not wait for ever, and is then not replaced", async () => {
  let carryOn;
  async function* slow() {
    yield Buffer.from(start(1));
    await new Promise((resolve) => (carryOn = resolve));
    yield Buffer.from(OVERFLOW);
  }
  const asked = [];
  const onOverflow = async (_, mayRetry) => void asked.push(mayRetry);
  const texts = [];
  for await (const chunk of relayEvents(slow(), {
    onUsage() {},
    onOverflow,
    canContinue: false,
    holdMs: 1,
  })) {
    texts.push(Buffer.from(chunk).toString());
    carryOn();
  }
  expect([texts, asked]).toEqual([[start(1), OVERFLOW], [false]]);
});

test("an overflow after output is not retried", async () => {
  const stream = start(1) + OUTPUT + OVERFLOW;
  expect((await relay(stream, start(2) + END, [])).text).toBe(stream);
});
