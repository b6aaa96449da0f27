import { openaiResponses } from "@windrow/messages";
import type { RawReply } from "../reply.js";
import type { Assembler, Emit } from "../transport/event-stream.js";
import { readUsage, type WireUsage } from "./openai-usage.js";

interface Item {
  type: string;
  arguments?: string;
  content?: { type: string }[] | null;
}

interface Response {
  output?: Item[] | null;
  incomplete_details?: { reason?: string } | null;
  usage?: WireUsage | null;
}

type StreamEvent =
  | {
      type: `response.${"output_text" | "refusal" | "reasoning_text" | "reasoning_summary_text"}.delta`;
      delta: string;
    }
  | { type: "response.reasoning_summary_part.added"; summary_index: number }
  | { type: "response.output_item.done"; output_index?: number; item: Item }
  | { type: "response.completed" | "response.incomplete"; response: Response };

export function assembleResponse(emit: Emit): Assembler<StreamEvent> {
  const done: { index: number; item: Item }[] = [];

  function finish(response: Response, finishReason: string): RawReply {
    const listed = response.output ?? [];
    // Each item as it was finished; some servers list them only at the end, and others only before.
    const finished = done.sort((a, b) => a.index - b.index).map(({ item }) => item);
    const items = finished.length >= listed.length ? finished : listed;
    for (const item of items) {
      if (item.arguments === "" && finishReason === "completed") item.arguments = "{}";
    }
    const parts = items.flatMap((item) => openaiResponses.read(item).parts);
    const isRefused = items.some(({ content }) => content?.some(({ type }) => type === "refusal"));
    return {
      message: { role: "assistant", parts, native: { [openaiResponses.name]: {} } },
      finishReason: isRefused ? "refusal" : finishReason,
      ...readUsage(response.usage),
    };
  }

  return {
    add(event) {
      switch (event.type) {
        case "response.output_text.delta":
        case "response.refusal.delta":
          emit("text", event.delta);
          break;
        case "response.reasoning_text.delta":
        case "response.reasoning_summary_text.delta":
          emit("reasoning", event.delta);
          break;
        case "response.reasoning_summary_part.added":
          if (event.summary_index > 0) emit("reasoning", "\n");
          break;
        case "response.output_item.done":
          done.push({ index: event.output_index ?? done.length, item: event.item });
          break;
        case "response.completed":
          return finish(event.response, "completed");
        case "response.incomplete":
          return finish(event.response, event.response.incomplete_details?.reason ?? "length");
      }
      return undefined;
    },
  };
}
