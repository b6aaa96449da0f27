import { createCompactor, type CompactorOptions } from "@windrow/compaction";
import { openaiChat } from "@windrow/messages";
import type { Contender } from "./contender.js";

export function windrow(options: Pick<CompactorOptions, "autoRecall"> = {}): Contender {
  return ({ limit, system, count }) => {
    const compactor = createCompactor({
      ...options,
      format: openaiChat,
      maxTokens: limit,
      count: count.text,
    });
    return async (turns) => (await compactor.prepare([...system, ...turns])).messages;
  };
}
