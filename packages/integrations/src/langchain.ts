export { langchain } from "./langchain/format.js";
export { compactionMiddleware, type CompactionMiddlewareOptions } from "./langchain/middleware.js";
export { recallTool } from "./langchain/recall-tool.js";
