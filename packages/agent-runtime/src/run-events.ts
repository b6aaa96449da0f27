import type { Receipt } from "@windrow/compaction";
import type { Usage } from "@windrow/model-adapters";
import type { LogEvent, Outcome } from "./log/events.js";
import { callsOf } from "./log/messages.js";
import type { Cost } from "./log/usage.js";

/** What a step reports as it goes. All but `text` and `reasoning` come after the log has them. */
export type StepEvent = Positioned &
  (
    | { type: "text"; text: string }
    | { type: "reasoning"; text: string }
    | { type: "tool-call"; id: string; name: string; input: string }
    | { type: "tool-result"; id: string; name: string; output: string; isError: boolean }
    | { type: "usage"; source: "model"; model?: string; usage: Usage; window: number }
    | { type: "usage"; source: "summarizer" | "fork"; model?: string; usage: Usage }
    /** The request was too long, and will be made again. Text that it streamed is void. */
    | { type: "overflow"; message: string; window: number }
    | { type: "compaction"; receipt: Receipt }
    /** What happens inside a fork. `name` is its definition's, and `id` its conversation's. */
    | { type: "fork"; name: string; id: string; event: StepEvent }
  );

interface Positioned {
  /** On some events. `attach` from here gives all that follows this one. */
  position?: number;
}

export interface RunResult<Output = unknown> extends Outcome<Output>, Cost {}

export type RunEvent<Output = unknown> =
  StepEvent | ({ type: "end" } & RunResult<Output> & Positioned);

/** What a reader is told of a stored event. `position` is that of the event after it. */
export function toStepEvents(stored: LogEvent, position: number, wasStreamed = false): StepEvent[] {
  const events = describe(stored, wasStreamed);
  const last = events.at(-1);
  if (last) last.position = position;
  return events;
}

function describe(event: LogEvent, wasStreamed: boolean): StepEvent[] {
  switch (event.type) {
    case "reply": {
      const { message, request, usage, stopReason } = event;
      const events: StepEvent[] = [];
      for (const part of wasStreamed && request ? [] : message.parts) {
        const isWords = part.type === "text" || part.type === "reasoning";
        if (isWords && part.text) events.push({ type: part.type, text: part.text });
      }
      if (request && usage) {
        const { model, window = 0 } = request;
        events.push({ type: "usage", source: "model", model, usage, window });
      }
      const calls = stopReason === "length" || stopReason === "refusal" ? [] : callsOf(message);
      for (const { id, name, input } of calls) events.push({ type: "tool-call", id, name, input });
      return events;
    }
    case "result": {
      const [part] = event.message.parts;
      if (part?.type !== "tool-result") return [];
      const { id, name = "", isError = false } = part;
      return [{ type: "tool-result", id, name, output: event.whole ?? part.output, isError }];
    }
    case "usage": {
      const { source, model, usage, window = 0 } = event;
      const spent = { type: "usage", model, usage } as const;
      return [source === "model" ? { ...spent, source, window } : { ...spent, source }];
    }
    case "overflow": {
      const { cause: message, window = 0 } = event;
      return message === undefined ? [] : [{ type: "overflow", message, window }];
    }
    case "checkpoint":
      return event.isShortcut ? [] : [{ type: "compaction", receipt: event.receipt }];
    default:
      return [];
  }
}
