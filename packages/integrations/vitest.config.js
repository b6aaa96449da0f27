import { mergeConfig } from "vitest/config";
import shared from "../../vitest.config.js";

// No framework may report on a test, or fetch anything for it.
const env = {
  MASTRA_TELEMETRY_DISABLED: "1",
  MASTRA_OFFLINE: "1",
  OPENAI_AGENTS_DISABLE_TRACING: "1",
  LANGSMITH_TRACING: "false",
  LANGCHAIN_TRACING_V2: "false",
};

export default (context) =>
  mergeConfig(shared(context), {
    // Some files here swap the AI SDK for another version, which must not reach the others.
    test: { isolate: true, env, setupFiles: ["src/test-support/setup.ts"] },
  });
