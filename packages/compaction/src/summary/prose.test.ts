import { describe, expect, test } from "vitest";
import { compact, countRequest } from "../index.js";
import {
  busywork,
  count,
  faultsIn,
  filler,
  FORMATS,
  scripted,
  step,
  textOf,
  times,
  user,
} from "../test-support/build.js";

const total = (prompts) => prompts.reduce((tokens, prompt) => tokens + count(prompt), 0);
const manuals = (length) => [
  user("Read the manuals."),
  ...times(length, (at) =>
    step(
      "read_file",
      { path: `${at}.txt` },
      `${filler(1500, at)}\nBay ${at} floods.\n${filler(1500, at)}`,
    ),
  ),
  ...busywork(1, 20),
];

test("the summariser reads all that leaves, even of a result that is longer than its window", async () => {
  const { summarize, prompts } = scripted();
  const { messages } = await compact(manuals(6), {
    count,
    maxTokens: 12_000,
    summarize,
    summarizerWindow: 2000,
  });
  const seen = textOf(messages) + prompts.join();
  for (let at = 0; at < 6; at++) expect(seen).toContain(`Bay ${at} floods.`);
  expect(Math.max(...prompts.map((prompt) => count(prompt)))).toBeLessThan(1500);
  expect(prompts[0]).toMatch(/findings.*reason.*outcome.*next steps/);
});

test.each([
  ["long results", manuals(60), "listing 0:"],
  ["many short ones", [user("Go."), ...busywork(3000, 30)], "listing 2900:"],
])("one compaction reads no more than its bound, of %s", async (_, history, wanted) => {
  const { summarize, prompts } = scripted();
  await compact(history, { count, maxTokens: 4000, summarize, summarizerWindow: 100_000 });
  expect(total(prompts)).toBeLessThan(5 * 4000 * 1.05);
  expect(total(prompts)).toBeGreaterThan(2 * 4000);
  expect(prompts.join()).toContain(wanted);
});

test("the receipt has the tokens that the summariser reported", async () => {
  const { summarize, prompts } = scripted((_, __, { onUsage }) => {
    onUsage({ inputTokens: 1000, outputTokens: 10 });
    return "Read.";
  });
  const { receipt } = await compact(manuals(4), { count, maxTokens: 4000, summarize });
  const calls = prompts.length;
  expect(receipt.summary).toEqual({
    status: "written",
    calls,
    inputTokens: 1000 * calls,
    outputTokens: 10 * calls,
  });
});

test("a reply of endless blank lines is read at once", async () => {
  const summarize = async () => `So far${"\n".repeat(400_000)}that is all.`;
  const length = (text) => text.length / 4;
  const { receipt } = await compact(manuals(2), {
    count: length,
    maxTokens: 4000,
    summarize,
    summarizerWindow: 100_000,
  });
  expect(receipt.summary.status).toBe("written");
});

describe("summarizeInContext", () => {
  const history = [user("Go."), ...busywork(60, 200)];
  /** The run at the step that first passes the limit. */
  const justOver = (format) => {
    const runs = times(60, (at) => [format.write(history.slice(0, 2 * at + 1))]);
    return runs.find((messages) => countRequest(messages, { format, count }) > 6000);
  };

  test.each(FORMATS)("is one valid call after an earlier request, in $name", async (format) => {
    const asked = [];
    const messages = justOver(format);
    const { recap, receipt } = await compact(messages, {
      format,
      count,
      maxTokens: 6000,
      summarize: () => expect.unreachable(),
      summarizeInContext: async (request) => asked.push(request) && "From the cache.",
    });
    expect(recap).toContain("From the cache.");
    expect(receipt.summary.calls).toBe(1);
    const [request] = asked;
    const shared = request.findIndex((message, index) => message !== messages[index]);
    expect(shared).toBeGreaterThanOrEqual(messages.length - format.write(busywork(2, 200)).length);
    expect(format.read(messages[shared]).role).toBe("assistant");
    expect(textOf(request.at(-1))).toContain("Call no tool");
    expect(faultsIn(format, request)).toEqual([]);
    expect(countRequest(request, { format, count })).toBeLessThanOrEqual(6000);
  });

  test.each([
    ["throws", () => Promise.reject(new Error("called a tool"))],
    ["answers with nothing", async () => ""],
  ])("gives way to summarize where it %s", async (_, summarizeInContext) => {
    const { summarize, prompts } = scripted();
    const options = { count, maxTokens: 6000, summarize, summarizeInContext };
    const { recap, receipt } = await compact(justOver(FORMATS[0]), options);
    expect(recap).toContain("The agent read some files.");
    expect(receipt.summary).toMatchObject({ status: "written", calls: prompts.length + 1 });
  });

  test("is not used for a history that no request has held", async () => {
    const { summarize, prompts } = scripted();
    let calls = 0;
    const summarizeInContext = async () => `Call ${++calls}.`;
    await compact(history, { count, maxTokens: 4000, summarize, summarizeInContext });
    expect(calls).toBe(0);
    expect(prompts.join()).toContain("row 9 of listing 40:");
  });
});
