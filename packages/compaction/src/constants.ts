/** The share of the available room that a compaction, or one summariser prompt, aims to fill. */
export const BUDGET_RATIO = 0.6;
/** The smallest chunk that `compactTranscript` packs, in tokens. */
export const MIN_BUDGET = 1000;
/** Summariser calls under way at once. */
export const CONCURRENCY = 3;
/** Levels of merging summaries in pairs. */
export const REDUCE_DEPTH = 3;
/** The longest summary, in tokens. */
export const OUTPUT_TOKEN_CAP = 2048;
/** Characters of a call's input or output that the summariser sees. */
export const CLIP_TOOL_CHARS = 2000;
/** Characters of a text that the summariser sees. */
export const CLIP_TEXT_CHARS = 16000;
/** What `compactTranscript` resolves to when a summariser call fails. */
export const COMPACT_SENTINEL = "compact";
