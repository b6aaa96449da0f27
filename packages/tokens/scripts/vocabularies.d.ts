export type Family = "qwen" | "llama" | "deepseek" | "gemma" | "mistral" | "llama2";

export const VOCABULARIES: Record<Family, { source: string; model: string }>;
export function tokenizerFile(family: Family): string;
