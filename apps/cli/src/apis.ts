/** The APIs that `--to` writes. Apart from their formats, so that help can list them and load nothing. */
export const APIS = [
  "openai-chat",
  "openai-responses",
  "anthropic",
  "gemini",
  "ai-sdk",
  "bedrock",
  "ollama",
] as const;
export type Api = (typeof APIS)[number];
