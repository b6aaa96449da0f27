import { countTokens } from "@windrow/tokens/o200k";
import { collapse, type Fact } from "./facts.js";

export interface Summarizer {
  summarize: (prompt: string) => Promise<string>;
  /** The most tokens that a reply has. */
  cap: number;
  /** The size of each prompt so far, in tokens. */
  prompts: number[];
  /** The script's own CPU time, which is no contender's. */
  cpuMs: () => number;
}

const OPENING = "The agent has been working on the user's task.";

export function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/**
 * A script, not a model. It repeats those of `known` that its prompt shows, latest first, up to its
 * cap. So a contender gains from it just what the contender lets it read, and has room to keep.
 */
export function createSummarizer(known: readonly Fact[], limit: number): Summarizer {
  const cap = Math.min(2048, Math.floor(limit / 8));
  const prompts: number[] = [];
  let spent = 0;

  function summarize(prompt: string): Promise<string> {
    const start = cpuMs();
    prompts.push(countTokens(prompt));
    const lines = [OPENING];
    let room = cap - countTokens(OPENING);
    for (const text of shownIn(prompt, known)) {
      const tokens = countTokens(`\n- ${text}`);
      if (tokens > room) continue;
      room -= tokens;
      lines.push(`- ${text}`);
    }
    spent += cpuMs() - start;
    return Promise.resolve(lines.join("\n"));
  }
  return { summarize, cap, prompts, cpuMs: () => spent };
}

function shownIn(prompt: string, known: readonly Fact[]): string[] {
  if (known.length === 0) return [];
  // Prompts quote a call's arguments as JSON, whose escapes a model reads through.
  const unescaped = prompt.replace(/\\(["\\])|\\[nrt]/g, (_, kept?: string) => kept ?? " ");
  const [decoded, raw] = [collapse(unescaped), collapse(prompt)];
  return known
    .map(({ text }) => {
      const at = decoded.lastIndexOf(text);
      return { text, at: at < 0 && text.includes("\\") ? raw.lastIndexOf(text) : at };
    })
    .filter(({ at }) => at >= 0)
    .sort((a, b) => b.at - a.at)
    .map(({ text }) => text);
}
