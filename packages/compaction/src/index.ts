export { estimateTokens, TOKEN_CORRECTION } from "@windrow/tokens";
export { clip, type ClipOptions } from "./clip/clip.js";
export { compact, type CompactResult } from "./compact.js";
export { createCompactor, type Compactor } from "./compactor/compactor.js";
export { canonicalText } from "./compactor/meaning.js";
export type { CompactorOptions, StepOptions } from "./compactor/options.js";
export type { CompactorState, SavedSummary } from "./compactor/state.js";
export type { Prepared } from "./compactor/step.js";
export {
  BUDGET_RATIO,
  CLIP_TEXT_CHARS,
  CLIP_TOOL_CHARS,
  COMPACT_SENTINEL,
  CONCURRENCY,
  MIN_BUDGET,
  OUTPUT_TOKEN_CAP,
  REDUCE_DEPTH,
} from "./constants.js";
export { countRequest } from "./count-request.js";
export { ContextTooSmallError, InvalidInputError } from "./errors.js";
export { handOver, type HandOverOptions } from "./hand-over.js";
export type { LimitsState } from "./limits/evidence.js";
export { createLimits, type Limits } from "./limits/limits.js";
export type { CompactOptions } from "./options.js";
export type { CountOptions } from "./size/scale.js";
export type { ToolRule } from "./tool-rules.js";
export { recallUnasked } from "./recall/auto-recall.js";
export { recall, RECALL_TOOL, type RecallOptions } from "./recall/recall.js";
export type { Receipt } from "./receipt.js";
export {
  compactTranscript,
  shouldCompact,
  type CompactTranscriptOptions,
} from "./summary/compact-transcript.js";
export type { Progress, Summarize, SummarizeInContext } from "./summary/summarize.js";
export { renderClipped } from "./summary/render.js";
export { computeBudget, split } from "./summary/split.js";
