import type { Problem } from "@windrow/messages";
import type { LedgerKind } from "./read/ledger.js";

/** How many things a stage changed, and how many tokens that freed. */
export interface StageReceipt {
  items: number;
  tokens: number;
}

export interface SummaryReceipt {
  /** `none` where there is no summariser, nothing new was folded, or there is no room for prose. */
  status: "none" | "written" | "failed";
  calls: number;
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
  /** Each token is credited to the last stage that touched it. `fold` counts messages. */
  stages: Record<"clip" | "mask" | "fold" | "staleReasoning", StageReceipt>;
  /** By kind, the entries in the recap that this call wrote, and all that have had no room. */
  ledger: Partial<Record<LedgerKind, { kept: number; omitted: number }>>;
  summary: SummaryReceipt;
  /** Faults in the input's sequence, which the result no longer has. */
  repairs: Problem[];
  warnings: string[];
}
