export { compactionFilter, type CompactionFilterOptions } from "./openai-agents/filter.js";
export { recallTool } from "./openai-agents/recall-tool.js";
