import { aiSdkPrune } from "./contenders/ai-sdk.js";
import { maskTo, trimTo } from "./contenders/baselines.js";
import type { Contender } from "./contenders/contender.js";
import { contextChef } from "./contenders/context-chef.js";
import { langChainSummary, langChainTrim } from "./contenders/langchain.js";
import { windrow } from "./contenders/windrow.js";

export interface Entry {
  /** For `--only`. */
  id: string;
  name: string;
  contender: Contender;
  /** What it keeps depends on a model, which this benchmark does not have. Only its cost is shown. */
  needsModel?: boolean;
}

export const ENTRIES: Entry[] = [
  { id: "windrow", name: "Windrow", contender: windrow() },
  {
    id: "windrow-recall",
    name: "Windrow, `autoRecall: true`",
    contender: windrow({ autoRecall: true }),
  },
  { id: "trim-60", name: "Trimming to 60%", contender: trimTo(0.6) },
  { id: "trim", name: "Trimming to the limit", contender: trimTo(1) },
  { id: "mask-60", name: "Masking, then trimming to 60%", contender: maskTo(0.6) },
  { id: "mask", name: "Masking, then trimming to the limit", contender: maskTo(1) },
  { id: "langchain", name: "LangChain `trimMessages`", contender: langChainTrim(["human", "ai"]) },
  { id: "ai-sdk", name: "AI SDK `pruneMessages`", contender: aiSdkPrune() },
  { id: "chef", name: "context-chef, no model", contender: contextChef(0.6) },
  {
    id: "langchain-summary",
    name: "LangChain summarisation, keeping half",
    contender: langChainSummary(0.5),
    needsModel: true,
  },
  {
    id: "chef-summary",
    name: "context-chef summarisation, keeping half",
    contender: contextChef(0.5, { summarizes: true }),
    needsModel: true,
  },
];
