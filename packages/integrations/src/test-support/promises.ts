// What every integration promises, run through each framework's own loop.
import type { Receipt } from "@windrow/compaction";
import { expect, test } from "vitest";
import { expectEachSummaryOnce, expectLongRun, isSummary, LIMIT } from "./scenario.js";
import { expectSummariesFromCache, startModel, type Server } from "./scenario.js";

export interface Loop<Line> {
  /** The integration. */
  create: (
    options: typeof LIMIT & { summarize?: boolean; onReceipt?: (r: Receipt) => void },
  ) => Line;
  /** Sends the opening and then the task, and gives the last reply. */
  run: (server: Server, line: Line | undefined, steps: number, book?: string) => Promise<string>;
  /** The same, with an integration that is built from saved state for each step. */
  runCold: (server: Server, steps: number) => Promise<string>;
}

/** The run with one instance is the easier case, so it is shorter but for a soak. */
const WARM_STEPS = import.meta.env.MODE === "soak" ? 200 : 80;

export function testPromises<Line>({ create, run, runCold }: Loop<Line>, steps = 200) {
  test("overflows without the line", async () => {
    const server = await startModel();
    await expect(run(server, undefined, steps)).rejects.toThrow(/context|too long/i);
    expect(server.counts.overflows).toBeGreaterThan(0);
  });

  test(`runs ${WARM_STEPS} tool steps with it`, async () => {
    const server = await startModel();
    const receipts: Receipt[] = [];
    const line = create({ ...LIMIT, summarize: true, onReceipt: (r) => receipts.push(r) });
    expect(await run(server, line, WARM_STEPS)).toBe("Done.");
    expectLongRun(server, WARM_STEPS);
    expectSummariesFromCache(server);
    expect(receipts).toHaveLength(WARM_STEPS + 2);
    const calls = receipts.reduce((total, { summary }) => total + summary.calls, 0);
    expect(server.requests.filter(isSummary)).toHaveLength(calls);

    const sent = server.requests.filter((request) => !isSummary(request)).map(({ text }) => text);
    const breaks = sent.filter((text, index) => !text.startsWith(sent[index - 1] ?? ""));
    expect(breaks).toHaveLength(receipts.filter(({ compacted }) => compacted).length);
  });

  test(`runs ${steps} tool steps when built anew from saved state at every step`, async () => {
    const server = await startModel();
    expect(await runCold(server, steps)).toBe("Done.");
    expectLongRun(server, steps);
    expectSummariesFromCache(server);
  });

  test("keeps apart two conversations with one first message and no key, in recall too", async () => {
    const server = await startModel({ recall: "northxxx southxxx", contextWindow: 4000 });
    const line = create({ maxTokens: 3000, summarize: true });
    const [north, south] = await Promise.all(
      ["north", "south"].map((book) => run(server, line, 30, book)),
    );
    expect(north).toContain("the watchword is northxxx");
    expect(south).toContain("the watchword is southxxx");
    const asked = server.requests.find(({ steps }) => steps.at(-1)!.text.startsWith("Page 30"))!;
    expect(asked.text).not.toContain("xxx");
    expect(asked.text).toMatch(/windrow[^]*recall/);

    const mixed = server.requests.filter(
      ({ text }) => /of north/.test(text) && /of south/.test(text),
    );
    expect(mixed).toEqual([]);
    expect(server.rejections).toEqual([]);
    expectEachSummaryOnce(server);
  });
}
