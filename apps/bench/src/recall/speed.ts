import { countRequest, recall } from "@windrow/compaction";
import { openaiChat } from "@windrow/messages";
import { countTokens } from "@windrow/tokens/o200k";
import { printTable } from "../report.js";
import { generateConversation, listTexts } from "../scaling/conversation.js";
import { timeInTurns } from "../scaling/timing.js";
import { createBm25 } from "./bm25.js";

const QUERY = "why does the rule report an unused variable in file-412.js";

export async function printSpeed(): Promise<void> {
  const messages = generateConversation(1_000_000);
  const texts = listTexts(messages);
  const jobs = {
    "Count once, exactly": () => texts.map((text) => countTokens(text)),
    "Count once, with the default counter": () => countRequest(messages, { format: openaiChat }),
    "`recall` by words": () => recall(messages, QUERY, { format: openaiChat }),
    "`recall` by a reference that is not there": () =>
      recall(messages, "w000000001", { format: openaiChat }),
    "BM25: index and search": () =>
      createBm25(texts.map((content) => ({ role: "user", content })))(QUERY),
  };
  const times = await timeInTurns(Object.values(jobs), 21);
  printTable(
    "One search of 1M tokens",
    ["", "CPU time", "÷ exact count"],
    Object.keys(jobs).map((name, index) => {
      const [time = NaN, counting = NaN] = [times[index], times[0]];
      return [name, `${time.toFixed(0)} ms`, `${(time / counting).toFixed(1)}×`];
    }),
  );
}
