export { ModelError } from "@windrow/model-adapters";
export { createAgent } from "./agent.js";
export type {
  Agent,
  CompactionOptions,
  Conversation,
  PerformOptions,
  ResumeOptions,
  RunOptions,
} from "./agent.js";
export type { AttachOptions } from "./attach.js";
export type { ImportOptions } from "./import.js";
export { AgentError, describeFailure, type AgentErrorCode, type Failure } from "./errors.js";
export type {
  Decision,
  EndReason,
  LogEvent,
  ModelUsage,
  Outcome,
  PendingCall,
} from "./log/events.js";
export { PENDING, type AgentOptions, type Approval, type DefinitionOptions } from "./options.js";
export type { RunEvent, RunResult, StepEvent } from "./run-events.js";
export type { Run } from "./run.js";
export type { Input, SendOptions } from "./send.js";
export type { Step } from "./steps/next.js";
export { memoryStore } from "./stores/memory.js";
export type { ConversationRef, Range, Store } from "./stores/store.js";
export { mcpTools, type McpClient, type McpOptions } from "./tools/mcp.js";
export { tool, toolOutput, type Tool, type ToolContext } from "./tools/tool.js";
