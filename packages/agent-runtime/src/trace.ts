import type { Receipt } from "@windrow/compaction";
import type { ToolCallPart } from "@windrow/messages";
import type { Model, ModelRequest, Reply } from "@windrow/model-adapters";
import type { Held, Outcome } from "./log/events.js";
import type { Result } from "./log/messages.js";
import type { ConversationRef } from "./stores/store.js";

/** What is about to be done, and what doing it gives. */
export interface Operations {
  run: { given: { model: Model; fork?: string }; gives: Outcome };
  model: { given: { model: Model; request: ModelRequest }; gives: Reply };
  /** It gives nothing where another process runs the call. */
  tool: { given: { call: ToolCallPart }; gives: Result | Pick<Held, "calls"> | undefined };
  compaction: { given: object; gives: { receipt: Receipt } };
}

/** Wraps one operation. It must call `work` once, with the trace for what happens inside it. */
export type Trace = <Type extends keyof Operations, Gives extends Operations[Type]["gives"]>(
  type: Type,
  given: Operations[Type]["given"] & { ref: ConversationRef },
  work: (inner: Trace) => Promise<Gives>,
) => Promise<Gives>;

export const untraced: Trace = (_type, _given, work) => work(untraced);
