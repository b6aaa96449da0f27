import { openaiChat } from "@windrow/messages";
import { newCallId, type RawReply } from "../reply.js";
import { DONE, type Assembler, type Emit } from "../transport/event-stream.js";
import { readUsage, type WireUsage } from "./openai-usage.js";

interface Chunk {
  choices?: { index?: number; delta?: Delta | null; finish_reason?: string | null }[] | null;
  usage?: WireUsage | null;
  x_groq?: { usage?: WireUsage };
}

interface Delta {
  /** Mistral sends a list while it reasons. */
  content?: string | { type: string; text?: string; thinking?: { text?: string }[] }[] | null;
  refusal?: string | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
  reasoning_details?: ReasoningDetail[] | null;
  tool_calls?: CallDelta[] | null;
  extra_content?: unknown;
}

interface CallDelta {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: string | object | null };
  /** Holds Gemini's thought signature. */
  extra_content?: unknown;
}

interface Call {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
  extra_content?: unknown;
}

/** OpenRouter's record of reasoning, with the signature that the model behind it wants back. */
interface ReasoningDetail {
  type?: string;
  index?: number;
  text?: string;
  summary?: string;
  signature?: string;
}

const TEXT_FIELDS = ["refusal", "reasoning_content", "reasoning"] as const;

export function assembleChat(emit: Emit): Assembler<Chunk> {
  const fields: Partial<Record<(typeof TEXT_FIELDS)[number], string>> & {
    extra_content?: unknown;
  } = {};
  const calls: Call[] = [];
  const callAt = new Map<number | undefined, Call>();
  const details: ReasoningDetail[] = [];
  let text = "";
  let thinking = "";
  let finishReason: string | undefined;
  let usage: WireUsage | undefined;

  function addDelta(delta: Delta): void {
    emit("reasoning", delta.reasoning_content || delta.reasoning);
    for (const field of TEXT_FIELDS) {
      const piece = delta[field];
      // DeepSeek wants `reasoning_content` back even when it is empty.
      const isWanted = piece || (piece === "" && field === "reasoning_content");
      if (isWanted) fields[field] = (fields[field] ?? "") + piece;
    }
    if (Array.isArray(delta.content)) {
      for (const part of delta.content) {
        const thought = part.thinking?.map((piece) => piece.text).join("") ?? "";
        thinking += thought;
        emit("reasoning", thought);
        addText(part.text);
      }
    } else addText(delta.content);
    emit("text", delta.refusal);
    if (delta.extra_content) fields.extra_content = delta.extra_content;
    delta.reasoning_details?.forEach(addDetail);
    delta.tool_calls?.forEach(addCall);
  }

  function addText(piece: string | null | undefined): void {
    text += piece ?? "";
    emit("text", piece);
  }

  function addDetail(piece: ReasoningDetail): void {
    const last = details.at(-1);
    const field = piece.type === "reasoning.summary" ? "summary" : "text";
    const isSameBlock =
      last && last.type === piece.type && last.index === piece.index && !last.signature;
    if (!isSameBlock || piece.type === "reasoning.encrypted") details.push({ ...piece });
    else Object.assign(last, piece, { [field]: (last[field] ?? "") + (piece[field] ?? "") });
  }

  function addCall({ index, id, function: piece, extra_content }: CallDelta): void {
    let call = callAt.get(index) ?? (index === undefined ? calls.at(-1) : undefined);
    // Some servers give every call the same index, or none: then a new id or name starts a call.
    const isNext = id ? call?.id && id !== call.id : index === undefined && piece?.name;
    if (isNext) call = id ? calls.find((other) => other.id === id) : undefined;
    if (!call)
      calls.push((call = { id: "", type: "function", function: { name: "", arguments: "" } }));
    if (index !== undefined) callAt.set(index, call);
    call.id ||= id ?? "";
    call.function.name ||= piece?.name ?? "";
    const input = piece?.arguments ?? "";
    call.function.arguments += typeof input === "string" ? input : JSON.stringify(input);
    if (extra_content) call.extra_content = extra_content;
  }

  function finish(): RawReply {
    if (!finishReason) throw new Error("it has no finish reason");
    const ids = new Set<string>();
    for (const call of calls) {
      if (!call.function.name) throw new Error("a tool call has no name");
      if (!call.id || ids.has(call.id)) call.id = newCallId();
      ids.add(call.id);
      if (finishReason !== "length" && !call.function.arguments.trim())
        call.function.arguments = "{}";
    }
    const thought = { type: "thinking", thinking: [{ type: "text", text: thinking }] };
    const plain = text || (calls.length > 0 || fields.refusal ? null : "");
    const wire = {
      role: "assistant",
      content: thinking ? [thought, ...(text ? [{ type: "text", text }] : [])] : plain,
      ...fields,
      ...(details.length > 0 && { reasoning_details: details }),
      ...(calls.length > 0 && { tool_calls: calls }),
    };
    return {
      message: openaiChat.read(wire),
      finishReason: fields.refusal ? "refusal" : finishReason,
      ...readUsage(usage),
    };
  }

  return {
    add(chunk) {
      if (chunk === (DONE as Chunk)) return finish();
      usage = chunk.usage ?? chunk.x_groq?.usage ?? usage;
      const choice = chunk.choices?.find(({ index }) => !index);
      if (choice?.delta) addDelta(choice.delta);
      finishReason = choice?.finish_reason || finishReason;
      return undefined;
    },
  };
}
