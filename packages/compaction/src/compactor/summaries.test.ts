import { anthropic, isBoundToPrefix } from "@windrow/messages";
import { describe, expect, test } from "vitest";
import { countRequest, createCompactor } from "../index.js";
import {
  assistant,
  busywork,
  count,
  deferred,
  faultsIn,
  scripted,
  filler,
  step,
  thinking,
  times,
  user,
} from "../test-support/build.js";

const options = { count, maxTokens: 6000 };
const history = [user("Go."), ...busywork(80, 200)];
const tick = () => new Promise((resolve) => setTimeout(resolve));

/** Each request of an agent's run. */
const requestsIn = (messages) =>
  times((messages.length + 1) / 2, (at) => [messages.slice(0, 2 * at + 1)]);

test("over a long run the summariser reads each result that leaves once, and whole", async () => {
  const { summarize, prompts } = scripted();
  const compactor = createCompactor({ ...options, summarize });
  let last;
  for (const request of requestsIn(history)) last = await compactor.prepare(request);
  const [read, shown] = [prompts.join(), JSON.stringify(last.messages)];
  for (let file = 0; file < 80; file++) {
    const line = `row 9 of listing ${file}:`;
    expect(read.split(line).length - 1, line).toBeLessThanOrEqual(1);
    expect(read + shown, line).toContain(line);
  }
});

test("a summary that is cut off goes on where it stopped, from the state that onState gave", async () => {
  const long = [user("Go."), ...busywork(160, 200)];
  const answered = [];
  let [state, result] = [];
  for (let tries = 0; tries < 8 && !result; tries++) {
    const deadline = new AbortController();
    let calls = 0;
    const compactor = createCompactor({
      ...options,
      state,
      maxSummaryInputTokens: 100_000,
      onState: (newest) => (state = newest),
      async summarize(prompt) {
        await tick();
        if (++calls > 3) deadline.abort();
        if (!deadline.signal.aborted) answered.push(prompt);
        return "Some files were read.";
      },
    });
    result = await compactor.prepare(long, { signal: deadline.signal }).catch(() => undefined);
    if (result) state = compactor.state();
  }
  expect(result.recap).toContain("Some files were read.");
  expect(answered.length).toBeGreaterThan(6);
  expect(new Set(answered).size).toBe(answered.length);
  expect(state.parts).toBeUndefined();
});

test("what a failed summary missed is read by the next", async () => {
  let isDown = true;
  const { summarize, prompts } = scripted(() =>
    isDown ? Promise.reject(new Error("503")) : "Read.",
  );
  const compactor = createCompactor({ ...options, summarize });
  for (const request of requestsIn(history)) {
    const { receipt } = await compactor.prepare(request);
    if (receipt.summary.status === "failed") [isDown, prompts.length] = [false, 0];
  }
  expect(isDown).toBe(false);
  expect(prompts[0]).toContain("row 9 of listing 0:");
});

describe("summarizeAhead", () => {
  /** Prepares the run's requests until one begins a summary. */
  async function untilBegun(prepare, messages = history) {
    const requests = requestsIn(messages).values();
    for (let request; (request = requests.next().value);) {
      const { ahead, receipt } = await prepare(request);
      expect(receipt.compacted).toBe(false);
      if (ahead) return { ahead, requests };
    }
  }

  async function untilCompacted(prepare, requests) {
    for (const request of requests) {
      const result = await prepare(request);
      if (result.receipt.compacted) return result;
      expect(result.ahead).toBeUndefined();
    }
  }

  describe("where one large step brings a compaction with no warning", () => {
    const talk = (turns, tag) =>
      times(turns, (at) => [assistant(filler(250, `${tag}${at}`)), user("Go on.")]);
    const start = [user("Go."), ...talk(26, "a")];
    const calm = [...start, ...talk(3, "b")];
    const sudden = [...calm, assistant("Send it."), user(filler(5000))];

    /** A compactor that has a first summary, and whose later ones wait for `gate`. */
    async function withFirstSummary(gate) {
      let later;
      const { summarize, prompts } = scripted(() => later ?? "The first summary.");
      const { prepare } = createCompactor({ ...options, summarize, summarizeAhead: true });
      await prepare(start);
      await prepare(calm);
      [later, prompts.length] = [gate.promise, 0];
      return { prepare, prompts };
    }

    test("it does not wait, says that the summary is behind, and the next one has caught up", async () => {
      const gate = deferred();
      const { prepare, prompts } = await withFirstSummary(gate);
      const { recap, receipt, ahead } = await prepare(sudden);
      expect(receipt.summary).toEqual({ status: "none", calls: 0, behind: expect.any(Number) });
      expect(recap).toMatch(/does not cover.*\nThe first summary\./);

      gate.resolve("The second summary.");
      await ahead;
      expect(prompts.join()).toContain("row 9 of listing b2:");
      expect(prompts.join()).not.toContain("does not cover");
      const next = await prepare([...sudden, assistant("Another."), user(filler(5000, 1))]);
      expect(next.recap).toContain("The second summary.");
      expect(next.receipt.summary).toMatchObject({ status: "written" });
    });

    test("a forced compaction waits", async () => {
      const { prepare } = await withFirstSummary({ promise: "The second summary." });
      const { recap, receipt } = await prepare(sudden, { force: true });
      expect(recap).toContain("The second summary.");
      expect(receipt.summary.behind).toBeUndefined();
    });

    test("a summariser that cannot keep up is waited for, so that no queue grows", async () => {
      const gate = deferred();
      const { prepare } = await withFirstSummary(gate);
      let [messages, answered] = [calm, 0];
      async function keepPasting() {
        for (; answered < 6; answered++) {
          messages = [...messages, assistant("Send it."), user(filler(5000, answered))];
          await prepare(messages);
        }
      }
      const pasting = keepPasting();
      await tick();
      expect(answered).toBe(2);
      gate.resolve("At last.");
      await pasting;
    });
  });

  test("the compaction uses the summary, makes no call, and its receipt has the cost", async () => {
    const { summarize, prompts } = scripted((_, __, { onUsage }) => {
      onUsage({ inputTokens: 70, outputTokens: 7 });
      return "Written early.";
    });
    const { prepare } = createCompactor({ ...options, summarize, summarizeAhead: true });
    const { ahead, requests } = await untilBegun(prepare);
    await ahead;
    const calls = prompts.length;
    const { recap, receipt } = await untilCompacted(prepare, requests);
    expect(recap).toContain("Written early.");
    expect(prompts).toHaveLength(calls);
    const cost = { calls, inputTokens: 70 * calls, outputTokens: 7 * calls };
    // It is not behind: the turns that came while it was written are still in the request.
    expect(receipt.summary).toEqual({ status: "written", ahead: true, ...cost });
  });

  test("a compaction with no summary yet waits for the one under way, and does not pay again", async () => {
    const gate = deferred();
    const { summarize, prompts } = scripted(() => gate.promise);
    const { prepare } = createCompactor({ ...options, summarize, summarizeAhead: true });
    const { requests } = await untilBegun(prepare);
    const compaction = untilCompacted(prepare, requests);
    await tick();
    const calls = prompts.length;
    gate.resolve("Written late.");
    const { recap, receipt } = await compaction;
    expect(recap).toContain("Written late.");
    expect(prompts).toHaveLength(calls);
    expect(receipt.summary.ahead).toBeUndefined();
  });

  test("with a compactor for each request, it is begun once, outlives its request and is handed on", async () => {
    const gate = deferred();
    const { summarize, prompts } = scripted(() => gate.promise);
    let [state, stored] = [];
    async function prepare(request) {
      const ended = new AbortController();
      const compactor = createCompactor({ ...options, summarize, summarizeAhead: true, state });
      compactor.addSummary(stored && JSON.parse(stored));
      const result = await compactor.prepare(request, { signal: ended.signal });
      ended.abort();
      state = compactor.state();
      return result;
    }
    const { ahead, requests } = await untilBegun(prepare);
    expect((await prepare(requests.next().value)).ahead).toBeUndefined();
    gate.resolve("Handed on.");
    stored = JSON.stringify(await ahead);
    const calls = prompts.length;
    expect((await untilCompacted(prepare, requests)).recap).toContain("Handed on.");
    expect(prompts).toHaveLength(calls);
  });

  test("one that fails resolves to nothing, and the compaction asks again", async () => {
    const { summarize } = scripted((_, call) =>
      call === 0 ? Promise.reject(new Error("503")) : "Second try.",
    );
    const { prepare } = createCompactor({ ...options, summarize, summarizeAhead: true });
    const { ahead, requests } = await untilBegun(prepare);
    expect(await ahead).toBeUndefined();
    expect((await prepare(requests.next().value)).receipt.warnings).toEqual([
      "The summary that was begun ahead failed: 503",
    ]);
    expect((await untilCompacted(prepare, requests)).recap).toContain("Second try.");
  });

  test("a summary of messages that were edited since is not used", async () => {
    const { summarize } = scripted((prompt) => (prompt.includes("Go.") ? "Stale." : "Fresh."));
    const { prepare } = createCompactor({ ...options, summarize, summarizeAhead: true });
    await (
      await untilBegun(prepare)
    ).ahead;
    expect((await prepare(history.with(0, user("Stop.")))).recap).not.toContain("Stale.");
  });

  test("in context it extends a request that was sent, and thinking is never left after an edit", async () => {
    const loop = times(60, (at) =>
      step("read_file", { path: `${at}.ts` }, filler(200, at), {
        before: [thinking(`Step ${at}`)],
      }),
    );
    const [sent, asked] = [[], []];
    const settings = { ...options, format: anthropic };
    const compactor = createCompactor({
      ...settings,
      summarizeAhead: true,
      summarize: () => expect.unreachable(),
      summarizeInContext: async (messages) => `Summary ${asked.push(messages)}.`,
    });
    let compactions = 0;
    for (const request of requestsIn(anthropic.write([user("Go."), ...loop]))) {
      const { messages, receipt, ahead, requestPatch } = await compactor.prepare(request);
      await ahead;
      sent.push(JSON.stringify(messages));
      if (!receipt.compacted) continue;
      compactions++;
      expect(receipt.summary).toMatchObject({ ahead: true, calls: 1 });
      const older = messages.slice(0, -2).flatMap((message) => anthropic.read(message).parts);
      expect(older.filter(isBoundToPrefix)).toEqual([]);
      expect(requestPatch).toBeDefined();
    }
    expect(compactions).toBeGreaterThan(2);
    for (const messages of asked) {
      expect(
        sent.some(
          (request) =>
            JSON.stringify(messages).startsWith(request.slice(0, -1)) && request.length > 10_000,
        ),
      ).toBe(true);
      expect(faultsIn(anthropic, messages)).toEqual([]);
      expect(countRequest(messages, settings)).toBeLessThanOrEqual(6000);
    }
  });
});
