import { library } from "../../tsup.base.js";

export default library({
  "ai-sdk": "src/ai-sdk.ts",
  langchain: "src/langchain.ts",
  "openai-agents": "src/openai-agents.ts",
});
