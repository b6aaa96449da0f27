import { CHATS } from "./ai-sdk.js";
import { chat as langchain } from "./langchain.js";
import { chat as agents } from "./openai-agents.js";

export const INTEGRATIONS = {
  "AI SDK middleware": CHATS.middleware,
  "AI SDK prepareStep": CHATS.prepareStep,
  LangChain: langchain,
  "Agents SDK": agents,
};
