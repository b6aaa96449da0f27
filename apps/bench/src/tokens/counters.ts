type Counter = (text: string) => number;

export type Vocabulary = "o200k" | "cl100k";

/** Each library's quickest way to count, with one vocabulary loaded and no special-token check. */
export const EXACT = {
  async windrow(vocabulary) {
    const library = await (vocabulary === "o200k"
      ? import("@windrow/tokens/o200k")
      : import("@windrow/tokens/cl100k"));
    return library.countTokens;
  },
  async "gpt-tokenizer"(vocabulary) {
    const library = await (vocabulary === "o200k"
      ? import("gpt-tokenizer/encoding/o200k_base")
      : import("gpt-tokenizer/encoding/cl100k_base"));
    const options = { disallowedSpecial: new Set<string>() };
    return (text) => library.countTokens(text, options);
  },
  async tiktoken(vocabulary) {
    const { get_encoding } = await import("tiktoken");
    const encoding = get_encoding(`${vocabulary}_base`);
    return (text) => encoding.encode_ordinary(text).length;
  },
  async "js-tiktoken"(vocabulary) {
    const { Tiktoken } = await import("js-tiktoken/lite");
    const ranks = await (vocabulary === "o200k"
      ? import("js-tiktoken/ranks/o200k_base")
      : import("js-tiktoken/ranks/cl100k_base"));
    const encoding = new Tiktoken(ranks.default);
    return (text) => encoding.encode(text, [], []).length;
  },
} satisfies Record<string, (vocabulary: Vocabulary) => Promise<Counter>>;

export type Library = keyof typeof EXACT;

/** Milliseconds of processor time, on all threads, so that other programs disturb it little. */
export function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

export function timed(work: () => void): number {
  const start = cpuMs();
  work();
  return cpuMs() - start;
}
