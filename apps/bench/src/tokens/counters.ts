import { readFileSync } from "node:fs";
import type AiTokenizer from "ai-tokenizer";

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
  async "ai-tokenizer"(vocabulary) {
    const encoding = await loadAiTokenizer(vocabulary);
    return (text) => encoding.encode(text, "all").length;
  },
  async kitoken(vocabulary) {
    const { Kitoken } = await import("kitoken/node");
    const file = new URL(import.meta.resolve(`gpt-tokenizer/data/${vocabulary}_base.tiktoken`));
    const encoding = Kitoken.from_tiktoken(readFileSync(file));
    return (text) => encoding.encode(text, false).length;
  },
  async tiktoken(vocabulary) {
    const { get_encoding } = await import("tiktoken");
    const encoding = get_encoding(`${vocabulary}_base`);
    return (text) => encoding.encode_ordinary(text).length;
  },
} satisfies Record<string, (vocabulary: Vocabulary) => Promise<Counter>>;

export type Library = keyof typeof EXACT;

async function loadAiTokenizer(vocabulary: Vocabulary): Promise<AiTokenizer> {
  const { default: Tokenizer } = await import("ai-tokenizer");
  return new Tokenizer(
    await (vocabulary === "o200k"
      ? import("ai-tokenizer/encoding/o200k_base")
      : import("ai-tokenizer/encoding/cl100k_base")),
  );
}

type Decoder = (tokens: number[]) => string;

async function importDecoder(name: string): Promise<Decoder> {
  return ((await import(name)) as { decode: Decoder }).decode;
}

/** The libraries whose `decode` is measured. */
export const DECODERS: Partial<Record<Library, (vocabulary: Vocabulary) => Promise<Decoder>>> = {
  windrow: (vocabulary) => importDecoder(`@windrow/tokens/${vocabulary}`),
  "gpt-tokenizer": (vocabulary) => importDecoder(`gpt-tokenizer/encoding/${vocabulary}_base`),
  async "ai-tokenizer"(vocabulary) {
    const encoding = await loadAiTokenizer(vocabulary);
    return (tokens) => encoding.decode(tokens);
  },
};

const readJson = (file: string): object => JSON.parse(readFileSync(file, "utf8")) as object;

/** The libraries that read a tokenizer.json. Each finds added tokens, and adds no start token. */
export const OPEN = {
  async windrow(file) {
    const { fromTokenizerJson } = await import("@windrow/tokens/huggingface");
    return fromTokenizerJson(readJson(file)).countTokens;
  },
  async "@huggingface/tokenizers"(file) {
    const { Tokenizer } = await import("@huggingface/tokenizers");
    const tokenizer = new Tokenizer(readJson(file), {});
    // This is quicker than `encode`, which also looks up each token's id.
    return (text) => tokenizer.tokenize(text, { add_special_tokens: false }).length;
  },
  async kitoken(file) {
    const { Kitoken } = await import("kitoken/node");
    const tokenizer = Kitoken.from_tokenizers(readFileSync(file));
    return (text) => tokenizer.encode(text, true).length;
  },
} satisfies Record<string, (file: string) => Promise<Counter>>;

export type OpenLibrary = keyof typeof OPEN;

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
