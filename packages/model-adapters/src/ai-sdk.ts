export { fromAiSdk, type AiSdkModel, type AiSdkOptions } from "./bridge/from-ai-sdk.js";
