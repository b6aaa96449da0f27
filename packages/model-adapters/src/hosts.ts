export interface Host {
  baseUrl: string;
  /** The environment variables that usually hold its key. */
  keys: string[];
  /** Whoever starts it sets its window, whatever the model could take, and it may need no key. */
  selfHosted?: boolean;
}

export const OPENAI_URL = "https://api.openai.com/v1";
export const ANTHROPIC_URL = "https://api.anthropic.com";

const hosted = (baseUrl: string, ...keys: string[]): Host => ({ baseUrl, keys });
const local = (port: number, key: string): Host => ({
  baseUrl: `http://127.0.0.1:${port}/v1`,
  keys: [key],
  selfHosted: true,
});

export const HOSTS: ReadonlyMap<string, Host> = new Map([
  ["openai", hosted(OPENAI_URL, "OPENAI_API_KEY")],
  ["openai-chat", hosted(OPENAI_URL, "OPENAI_API_KEY")],
  ["openai-responses", hosted(OPENAI_URL, "OPENAI_API_KEY")],
  ["anthropic", hosted(ANTHROPIC_URL, "ANTHROPIC_API_KEY")],
  [
    "google",
    hosted(
      "https://generativelanguage.googleapis.com/v1beta/openai",
      "GEMINI_API_KEY",
      "GOOGLE_API_KEY",
      "GOOGLE_GENERATIVE_AI_API_KEY",
    ),
  ],
  ["openrouter", hosted("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY")],
  ["groq", hosted("https://api.groq.com/openai/v1", "GROQ_API_KEY")],
  ["deepseek", hosted("https://api.deepseek.com", "DEEPSEEK_API_KEY")],
  ["mistral", hosted("https://api.mistral.ai/v1", "MISTRAL_API_KEY")],
  ["xai", hosted("https://api.x.ai/v1", "XAI_API_KEY")],
  ["ollama", local(11434, "OLLAMA_API_KEY")],
  ["llamacpp", local(8080, "LLAMA_API_KEY")],
  ["vllm", local(8000, "VLLM_API_KEY")],
  ["lmstudio", local(1234, "LM_API_TOKEN")],
]);

/** The provider at a URL, where its address gives it away. */
export function providerAt({ origin, hostname, port }: URL): string | undefined {
  if (hostname.endsWith(".azure.com")) return "openai";
  const address = hostname === "localhost" ? `http://127.0.0.1:${port}` : origin;
  return [...HOSTS].find(([, host]) => new URL(host.baseUrl).origin === address)?.[0];
}
