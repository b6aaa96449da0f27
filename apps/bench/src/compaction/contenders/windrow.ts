import { createCompactor } from "@windrow/compaction";
import { openaiChat } from "@windrow/messages";
import type { Contender } from "./contender.js";

export function windrow({
  summarizes = false,
  budgetRatio,
}: { summarizes?: boolean; budgetRatio?: number } = {}): Contender {
  return ({ limit, system, count, summarizer }) => {
    const compactor = createCompactor({
      format: openaiChat,
      maxTokens: limit,
      count: count.text,
      budgetRatio,
      summarize: summarizes ? summarizer.summarize : undefined,
    });
    return async (turns) => (await compactor.prepare([...system, ...turns])).messages;
  };
}
