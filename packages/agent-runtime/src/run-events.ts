import type { Receipt } from "@windrow/compaction";
import type { Usage } from "@windrow/model-adapters";
import type { Outcome } from "./log/events.js";

/** What a step reports as it goes. All but `text` and `reasoning` come after the log has them. */
export type StepEvent =
  | { type: "text"; text: string }
  | { type: "reasoning"; text: string }
  | { type: "tool-call"; id: string; name: string; input: string }
  | { type: "tool-result"; id: string; name: string; output: string; isError: boolean }
  | { type: "usage"; source: "model"; usage: Usage; window: number }
  | { type: "usage"; source: "summarizer" | "fork"; usage: Usage }
  /** The request was too long, and will be made again. Text that it streamed is void. */
  | { type: "overflow"; message: string; window: number }
  | { type: "compaction"; receipt: Receipt };

export interface RunResult extends Outcome {
  /** Of all model calls in the run, the summariser's and the forks' included. */
  usage: Usage;
}

export type RunEvent = StepEvent | ({ type: "end" } & RunResult);
