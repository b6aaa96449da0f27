import type { Problem } from "@windrow/messages";
import type { LedgerKind } from "./read/ledger.js";

/** How many things a stage changed, and how many tokens that freed. */
export interface StageReceipt {
  items: number;
  tokens: number;
}

export interface SummaryReceipt {
  /** `none` where there is no summariser, nothing new for it to read, or no room for a summary. */
  status: "none" | "written" | "failed";
  calls: number;
  /** Over all of the calls: what the summariser reported through `onUsage`, or else our own count. */
  inputTokens?: number;
  outputTokens?: number;
  /** Set where the summary was written ahead, and this call did not wait for it. */
  ahead?: true;
  /** How many of the removed messages a compactor's summary does not cover yet. The next one will. */
  behind?: number;
  /** Why it failed. */
  cause?: string;
}

/** What one call did. Plain JSON with no conversation text, fit to log. */
export interface Receipt {
  /** Whether anything was clipped, masked or folded by this call. */
  compacted: boolean;
  maxTokens: number;
  /** The whole request: messages, system prompt, tools and framing. */
  tokensBefore: number;
  tokensAfter: number;
  messagesBefore: number;
  messagesAfter: number;
  /** Where the provider's prompt cache stops matching. `null` where nothing changed. */
  firstChangedIndex: number | null;
  /** The last of your messages that the recap stands for. Absent where there is no recap. */
  lastFoldedIndex?: number;
  /** Set where the request that the user is waiting on had no room, even in the recap. */
  lacksOpenRequest?: boolean;
  /** The tokens that `autoRecall` added in this call, if any. */
  recalledTokens?: number;
  /** Each token is credited to the last stage that touched it. `fold` counts messages. */
  stages: Record<"clip" | "mask" | "fold" | "staleReasoning", StageReceipt>;
  /** By kind, the entries in the recap that this call wrote, those of them that are cut, and all that have had no room. */
  ledger: Partial<Record<LedgerKind, { kept: number; omitted: number; shortened?: number }>>;
  summary: SummaryReceipt;
  /** Faults in the input's sequence, which the result no longer has. */
  repairs: Problem[];
  warnings: string[];
}
