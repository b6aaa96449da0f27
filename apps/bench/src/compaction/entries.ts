import { aiSdkPrune } from "./contenders/ai-sdk.js";
import type { Contender } from "./contenders/contender.js";
import { contextChef } from "./contenders/context-chef.js";
import { langChainSummary, langChainTrim } from "./contenders/langchain.js";
import { windrow } from "./contenders/windrow.js";

export interface Entry {
  name: string;
  isPeer: boolean;
  /** Each is run, and the one that keeps most facts at a limit is the entry's row there. */
  settings: Contender[];
}

const ours = (name: string, only: Contender): Entry => ({ name, isPeer: false, settings: [only] });
const peer = (name: string, ...settings: Contender[]): Entry => ({ name, isPeer: true, settings });

/** The first is the one that the peers are measured against. */
export const SCOREBOARD: Entry[] = [
  ours("Windrow, no model", windrow()),
  ours("Windrow, summariser", windrow({ summarizes: true })),
  ours("Windrow, no model, `budgetRatio: 0.95`", windrow({ budgetRatio: 0.95 })),
  peer("LangChain `trimMessages`, start on human", langChainTrim(["human"])),
  peer("LangChain `trimMessages`, start on human or AI", langChainTrim(["human", "ai"])),
  peer("LangChain summarisation, defaults", langChainSummary()),
  peer("LangChain summarisation, best", ...[0.5, 0.7, 0.9].map((share) => langChainSummary(share))),
  peer("AI SDK `pruneMessages`, best", aiSdkPrune()),
  peer("context-chef, summariser, defaults", contextChef()),
  peer(
    "context-chef, summariser, best",
    contextChef({ summarizes: true, keepShare: 0.97, results: "clear" }),
    contextChef({ summarizes: true, keepShare: 0.97, results: "offload" }),
  ),
  peer(
    "context-chef, no model, best",
    contextChef({ summarizes: false, keepShare: 1, results: "clear" }),
    contextChef({ summarizes: false, keepShare: 0.9, results: "clear", pinsRequests: true }),
  ),
];

export const NEVER = "Never compacting";
export const TRIMMING = "Trimming at every step";

/** Settings that fill the window would compact at every step, so peers here leave room to grow. */
export const REPLAY: Record<string, Contender> = {
  "Windrow, no model": windrow(),
  "Windrow, summariser": windrow({ summarizes: true }),
  "Windrow, no model, `budgetRatio: 0.2`": windrow({ budgetRatio: 0.2 }),
  "Windrow, no model, `budgetRatio: 0.95`": windrow({ budgetRatio: 0.95 }),
  [NEVER]:
    ({ system }) =>
    (turns) =>
      Promise.resolve([...system, ...turns]),
  [TRIMMING]: langChainTrim(["human", "ai"]),
  "LangChain summarisation, defaults": langChainSummary(),
  "LangChain summarisation, keeping half": langChainSummary(0.5),
  "context-chef, summariser, defaults": contextChef(),
};
