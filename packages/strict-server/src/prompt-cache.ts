import type { Sizes } from "./count.js";
import { digest } from "./signing.js";
import type { Prompt } from "./types.js";

const MAX_ENTRIES = 500_000;
const LOOK_BACK_BLOCKS = 20;

export type PromptCache = (prompt: Prompt, sizes: Sizes) => { read: number; written: number };

/** Caches whole steps, with no expiry: at Anthropic's marks, or everywhere for the other APIs. */
export function createPromptCache(minTokens: number): PromptCache {
  const stored = new Set<string>();
  return ({ api, model, tools, steps }, { prefixes }) => {
    const parts = [
      {
        content: [api, model, tools.map(({ cacheMark, ...tool }) => tool)],
        marked: tools.some((tool) => tool.cacheMark),
        blocks: tools.length,
      },
      ...steps.map(({ cacheMark, ...step }) => ({
        content: step,
        marked: cacheMark,
        blocks: step.calls.length + step.images + Number(!!step.text) + Number(!!step.reasoning),
      })),
    ];
    if (stored.size > MAX_ENTRIES) stored.clear();

    let key = "";
    let [found, blocksSinceFound, read, cached] = [0, 0, 0, 0];
    for (const [n, { content, marked, blocks }] of parts.entries()) {
      const tokens = prefixes[n] ?? 0;
      key = digest(key, JSON.stringify(content));
      blocksSinceFound += blocks;
      if (stored.has(key)) [found, blocksSinceFound] = [tokens, 0];
      if (tokens < minTokens || (api === "anthropic" && !marked)) continue;
      if (blocksSinceFound < LOOK_BACK_BLOCKS) read = found;
      stored.add(key);
      cached = tokens;
    }
    return { read, written: cached - read };
  };
}
