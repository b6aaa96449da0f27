import * as z from "zod";
import { anthropic } from "../index.js";
import { harnessUnlessTagged } from "./marks.js";
import { listFields, pick, stringOf } from "./reading.js";
import type { Conversation, Entry, Fields, Reading } from "./reading.js";
import { Timeline } from "./timeline.js";

/** A message's content, as a list even where it was a string. */
export const blocks = z.preprocess(
  (value) => (typeof value === "string" ? [{ type: "text", text: value }] : value),
  z.array(z.looseObject({ type: z.string() })),
);

const BLOCK_FIELDS = new Map([
  ["text", ["type", "text", "citations"]],
  ["thinking", ["type", "thinking", "signature"]],
  ["tool_use", ["type", "id", "name", "input"]],
  ["tool_result", ["type", "tool_use_id", "content", "is_error"]],
]);

interface Reply {
  id: unknown;
  content: Fields[];
  noteCall: (id: string) => void;
}

/** Builds Anthropic messages, for the agents that log content blocks in that API's form. */
export class Turns {
  readonly #timeline = new Timeline<Fields>();
  readonly #reading: Reading;
  #lastReply: Reply | undefined;

  constructor(reading: Reading) {
    this.#reading = reading;
  }

  /** Where a log records a reply in pieces, they share an `id` and become one message. */
  reply(source: Fields[], entry: Entry, id?: unknown): void {
    const content = this.#check("assistant", source, entry);
    if (content.length === 0) return;
    if (!id || this.#lastReply?.id !== id) this.#lastReply = undefined;
    const reply = (this.#lastReply ??= this.#startReply(id));
    for (const block of content) {
      reply.content.push(block);
      if (block.type === "tool_use") reply.noteCall(stringOf(block.id));
    }
  }

  user(source: Fields[], entry: Entry, isHarness = false): void {
    const rest: Fields[] = [];
    for (const block of this.#check("user", source, entry)) {
      if (block.type !== "tool_result") rest.push(markHarness(block, isHarness));
      else this.#timeline.addResult(stringOf(block.tool_use_id), block);
    }
    const text = rest.length === 1 && rest[0]?.type === "text" ? rest[0].text : undefined;
    if (rest.length > 0) this.#timeline.add({ role: "user", content: text ?? rest });
  }

  conversation(system?: unknown): Conversation {
    const messages = this.#timeline.messages((content) => [{ role: "user", content }]);
    return { format: anthropic, messages, ...(stringOf(system).trim() && { system }) };
  }

  /** For an agent that runs on any model: the API takes only thinking that Claude signed. */
  withoutUnsignedThinking(content: Fields[]): Fields[] {
    const kept = content.filter(
      ({ type, signature, signatureProvider = "anthropic" }) =>
        type !== "thinking" || (signature && signatureProvider === "anthropic"),
    );
    this.#reading.leaveOut("reasoning that Claude did not sign", content.length - kept.length);
    return kept;
  }

  #startReply(id: unknown): Reply {
    const content: Fields[] = [];
    return { id, content, noteCall: this.#timeline.add({ role: "assistant", content }) };
  }

  #check(role: string, source: Fields[], entry: Entry): Fields[] {
    const content = forApi(source);
    this.#reading.read(anthropic, { role, content }, entry);
    return content;
  }
}

function markHarness(block: Fields, isHarness: boolean): Fields {
  const { text } = block;
  if (typeof text !== "string") return block;
  const isMarked = isHarness || /^\[Request interrupted[^\]\n]*\]\s*$/.test(text);
  return isMarked ? { ...block, text: harnessUnlessTagged(text) } : block;
}

function forApi(content: Fields[]): Fields[] {
  return content.flatMap((block): Fields[] => {
    if (typeof block.text === "string" && !block.text.trim()) return [];
    // The API refuses a reference to a tool that the request lacks, and the log has no tools.
    if (block.type === "tool_reference") {
      return [{ type: "text", text: `[tool loaded: ${stringOf(block.tool_name)}]` }];
    }
    const fields = BLOCK_FIELDS.get(stringOf(block.type));
    const kept = fields ? pick(block, fields) : block;
    if (kept.type === "tool_result" && Array.isArray(kept.content)) {
      kept.content = forApi(listFields(kept.content));
    }
    return [kept];
  });
}
