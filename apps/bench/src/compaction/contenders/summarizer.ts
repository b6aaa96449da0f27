import { countTokens } from "@windrow/tokens/o200k";

export interface Summarizer {
  summarize: (prompt: string) => Promise<string>;
  /** The most tokens that a reply has. */
  cap: number;
  /** The size of each prompt so far, in tokens. */
  prompts: number[];
}

const SENTENCE = "This stands in for a summary. ";

/** A script that takes a summary's room and says nothing. It shows what a summary costs, not its worth. */
export function createSummarizer(limit: number): Summarizer {
  const cap = Math.min(1024, Math.floor(limit / 16));
  const prompts: number[] = [];
  function summarize(prompt: string): Promise<string> {
    const number = prompts.push(countTokens(prompt));
    // Each differs from the last, as real ones do, so that the prompt cache cannot keep it.
    return Promise.resolve(
      `${prompts[number - 1]}. ${SENTENCE.repeat(cap / countTokens(SENTENCE))}`,
    );
  }
  return { summarize, cap, prompts };
}
