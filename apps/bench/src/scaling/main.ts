import { compact } from "@windrow/compaction";
import { openaiChat } from "@windrow/messages";
import { countTokens } from "@windrow/tokens/o200k";
import { median, printMachine, printTable } from "../report.js";
import { conversationOf, textsOf } from "./conversation.js";

const ROUNDS = 9;
const LIMITS = [32_000, 128_000];

async function millisecondsFor(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median time of counting once, then of compacting to each limit. The runs take turns. */
async function measure(tokens: number): Promise<number[]> {
  const messages = conversationOf(tokens);
  const texts = textsOf(messages);
  const jobs = [
    () => texts.map((text) => countTokens(text)),
    ...LIMITS.map(
      (maxTokens) => () => compact(messages, { format: openaiChat, maxTokens, count: countTokens }),
    ),
    ...LIMITS.map((maxTokens) => () => compact(messages, { format: openaiChat, maxTokens })),
  ];
  const times = jobs.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, job] of jobs.entries()) times[index]?.push(await millisecondsFor(job));
  }
  return times.map(median);
}

const small = await measure(1_000_000);
const large = await measure(10_000_000);
const names = [
  "count once, exactly",
  ...["exact", "default"].flatMap((counter) =>
    LIMITS.map((limit) => `compact to ${limit / 1000}k, ${counter} counter`),
  ),
];

printMachine();
printTable(
  `Compacting with no model (median of ${ROUNDS})`,
  ["", "1M tokens", "÷ counting (target ≤ 3)", "10M tokens", "÷ 1M (target ≤ 12)"],
  names.map((name, index) => {
    const [at1M = NaN, at10M = NaN, counting = NaN] = [small[index], large[index], small[0]];
    return [
      name,
      `${at1M.toFixed(0)} ms`,
      `${(at1M / counting).toFixed(1)}×`,
      `${at10M.toFixed(0)} ms`,
      `${(at10M / at1M).toFixed(1)}×`,
    ];
  }),
);
