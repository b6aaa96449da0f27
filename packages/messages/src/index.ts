export type { Format, Problem } from "./format.js";
export type {
  ApprovalPart,
  Family,
  MediaPart,
  Message,
  Native,
  OpaquePart,
  Part,
  ReasoningPart,
  Role,
  TextPart,
  ToolCallPart,
  ToolPart,
  ToolResultPart,
} from "./message.js";
