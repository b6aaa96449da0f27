export { compactionMiddleware, type CompactionMiddlewareOptions } from "./ai-sdk/middleware.js";
export { compactionStep, type CompactionStepOptions } from "./ai-sdk/prepare-step.js";
export { recallTool } from "./ai-sdk/recall-tool.js";
