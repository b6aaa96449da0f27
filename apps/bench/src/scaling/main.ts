import { compact } from "@windrow/compaction";
import { openaiChat } from "@windrow/messages";
import { countTokens } from "@windrow/tokens/o200k";
import { printMachine, printTable } from "../report.js";
import { generateConversation, listTexts } from "./conversation.js";
import { timeInTurns } from "./timing.js";

const LIMITS = [32_000, 128_000];

/** The median time of counting once, then of compacting to each limit. */
function measure(tokens: number, rounds: number): Promise<number[]> {
  const messages = generateConversation(tokens);
  const texts = listTexts(messages);
  const jobs = [
    () => texts.map((text) => countTokens(text)),
    ...LIMITS.map(
      (maxTokens) => () => compact(messages, { format: openaiChat, maxTokens, count: countTokens }),
    ),
    ...LIMITS.map((maxTokens) => () => compact(messages, { format: openaiChat, maxTokens })),
  ];
  return timeInTurns(jobs, rounds);
}

const small = await measure(1_000_000, 7);
const large = await measure(10_000_000, 3);
const names = [
  "count once, exactly",
  ...["exact", "default"].flatMap((counter) =>
    LIMITS.map((limit) => `compact to ${limit / 1000}k, ${counter} counter`),
  ),
];

printMachine();
printTable(
  "Compacting with no model",
  ["", "1M tokens", "÷ counting", "10M tokens", "÷ 1M"],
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
