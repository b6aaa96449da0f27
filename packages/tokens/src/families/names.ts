import type { WEIGHTS } from "./table.js";

export type Family = keyof typeof WEIGHTS | "o200k" | "claude";

/**
 * The first row that fits a name gives the vocabularies that the model may have. Open models come
 * first, since their names often mention the hosted model that they were trained to imitate.
 */
const NAMES: [RegExp, ...Family[]][] = [
  [/qwen|qwq|qvq/, "qwen"],
  [/gemma/, "gemma"],
  [/llama-?2(?![\d.]|b)|codellama|tinyllama|vicuna|llava|\bphi-?3/, "llama2"],
  [/llama/, "llama"],
  // Under Ollama's names, the smaller sizes of R1 are Qwen and Llama models.
  [/deepseek-r1(?:$|:(?!671b))/, "deepseek", "qwen", "llama"],
  [/deepseek/, "deepseek"],
  // Mistral's first models have a small vocabulary, much like Llama 2's.
  [/mixtral|mistral(?:$|:|-?7b|-tiny)|codestral(?:$|:|-22b)|zephyr/, "llama2", "mistral"],
  [/(?:mi|mini|magi|code|dev)stral|pixtral|voxtral/, "mistral"],
  [/claude|\b(?:sonnet|opus|haiku)\b/, "claude"],
  // Gemini is reported to share Gemma's vocabulary.
  [/gemini/, "gemma"],
  [/gpt-?(?:3\.?5|4(?![o.\d]))|\bphi-?4(?!-mini)/, "cl100k"],
  [/gpt(?!q)|\bo[134]\b/, "o200k"],
];

/** Programs that serve any model, and whose names hold a family's. */
const SERVERS = /\bollama|llama-?(?:\.?cpp|file|server|swap|index|stack)/g;

/** The families that a model's name may mean: usually one, and none if it is not known. */
export function findFamilies(model: string): Family[] {
  const name = model.toLowerCase().replace(/[_ ]/g, "-").replace(SERVERS, "");
  // In `host/maker/model`, the last part says most.
  for (const part of name.split(/[/\\]/).reverse()) {
    const [, ...families] = NAMES.find(([pattern]) => pattern.test(part)) ?? [];
    if (families.length > 0) return families;
  }
  return [];
}
