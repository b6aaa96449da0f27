import * as z from "zod";
import { openaiChat } from "../index.js";
import { harness, NOT_RECORDED, withOutcome, type Outcome } from "./marks.js";
import {
  encode,
  fieldsOf,
  listFields,
  type Conversation,
  type Fields,
  type Reading,
} from "./reading.js";
import { Timeline } from "./timeline.js";

/** Text, or the list of typed parts that logs use in its place. */
export const content = z
  .union([z.string(), z.array(z.looseObject({ type: z.string() }))], "expected text or parts")
  .nullish();
export type Content = z.infer<typeof content>;

const REASONING_PARTS = new Set(["thinking", "redacted_thinking", "reasoning"]);

/** OpenAI's form of a call, which many logs keep. */
export const functionCall = z
  .object({
    id: z.string(),
    function: z.object({ name: z.string(), arguments: z.unknown().optional() }),
  })
  .transform(({ id, function: { name, arguments: input } }): Call => ({ id, name, input }));

export interface Call {
  /** A call with no id gets one, and the next result that has none. */
  id?: string | null | undefined;
  name: string;
  /** An object, or its JSON text. */
  input?: unknown;
}

/** Builds OpenAI chat messages, for the agents whose logs are in no API's own form. */
export class Chat {
  readonly #timeline = new Timeline<Fields>();
  readonly #reading: Reading;
  /** The calls of the last reply that have no result yet, oldest first. */
  #waiting = new Set<string>();
  #calls = 0;
  #lastReply: { key: string; add(calls: Call[]): void } | undefined;

  constructor(reading: Reading) {
    this.#reading = reading;
  }

  system(source: Content): void {
    const text = this.#textOnly(source);
    if (text.trim()) this.#timeline.add({ role: "system", content: text });
  }

  user(source: Content): void {
    const { text, images } = this.#split(source);
    this.#addUser(text, images);
  }

  /** Text that reached the model in the user's role, but that the user did not write. */
  harness(source: Content, outcome: Outcome = {}): void {
    const { text, images } = this.#split(source);
    const marked = withOutcome(text, outcome);
    if (marked.trim() || images.length > 0) this.#addUser(harness(marked), images);
  }

  /** Where a log records each call of a reply apart, they share a `key` and become one message. */
  reply(source: Content, calls: Call[] = [], key?: string): void {
    if (key !== undefined && this.#lastReply?.key === key) return this.#lastReply.add(calls);
    const text = this.#textOnly(source);
    if (!text.trim() && calls.length === 0) return;

    const message: Fields = { role: "assistant", content: text.trim() ? text : null };
    const noteCall = this.#timeline.add(message);
    const toolCalls: Fields[] = [];
    this.#waiting = new Set();
    const add = (more: Call[]): void => {
      for (const { id: ownId, name, input } of more) {
        const id = ownId || `call_${this.#calls}`;
        const json = encode(input ?? {});
        this.#calls++;
        this.#waiting.add(id);
        toolCalls.push({ id, type: "function", function: { name, arguments: json } });
        message.tool_calls = toolCalls;
        noteCall(id);
      }
    };
    add(calls);
    this.#lastReply = key === undefined ? undefined : { key, add };
  }

  /** With no id, it answers the oldest call that waits. If none does, the harness says it. */
  result(callId: string | null | undefined, source: Content, outcome: Outcome = {}): void {
    const [id] = callId ? [callId] : this.#waiting;
    if (id === undefined) return this.harness(source, outcome);
    this.#waiting.delete(id);
    const { text, images } = this.#split(source);
    const output = withOutcome(text, outcome);
    this.#timeline.addResult(id, { role: "tool", tool_call_id: id, content: output });
    // A tool message holds only text.
    if (images.length > 0) this.#addUser(harness(`Images from call ${id}`), images);
  }

  /** Answers the calls that still wait, for a log that does not record every result. */
  closeCalls(): void {
    this.#reading.tally("Not in this log", "results of calls", this.#waiting.size);
    for (const id of this.#waiting) this.result(id, NOT_RECORDED);
  }

  /** Notes reasoning that the log holds and a chat request cannot. */
  reasoning(text: unknown): void {
    if (text) this.#reading.leaveOut("reasoning, for which OpenAI chat has no field");
  }

  conversation(tools?: unknown): Conversation {
    const messages = this.#timeline.messages((results) => results);
    const definitions = listFields(tools).map(({ type, ...tool }) =>
      tool.function ? { type, ...tool } : { type: "function", function: tool },
    );
    return { format: openaiChat, messages, ...(definitions.length > 0 && { tools: definitions }) };
  }

  #addUser(text: string, images: string[]): void {
    const parts = [
      ...(text.trim() ? [{ type: "text", text }] : []),
      ...images.map((url) => ({ type: "image_url", image_url: { url } })),
    ];
    if (parts.length > 0) this.#timeline.add({ role: "user", content: images[0] ? parts : text });
  }

  #textOnly(source: Content): string {
    const { text, images } = this.#split(source);
    this.#reading.leaveOut("images outside user messages", images.length);
    return text;
  }

  #split(source: Content): { text: string; images: string[] } {
    if (!Array.isArray(source)) return { text: source ?? "", images: [] };
    const texts: string[] = [];
    const images: string[] = [];
    for (const part of source) {
      const urls = imageUrls(part);
      if (REASONING_PARTS.has(part.type)) this.reasoning(true);
      else if (typeof part.text === "string") texts.push(part.text);
      else if (urls.length > 0) urls.forEach((url) => images.push(url));
      else this.#reading.unknown("part", part.type);
    }
    return { text: texts.join("\n"), images };
  }
}

/** The images of one part, in any of the spellings that logs use. */
function imageUrls(part: Fields): string[] {
  const fields = { ...part, ...fieldsOf(part.source) };
  const { type, image_url, image_urls } = part;
  const data = fields.data ?? fields.base64;
  const mediaType = fields.mimeType ?? fields.mime_type ?? fields.media_type;
  if (typeof data === "string" && typeof mediaType === "string") {
    return mediaType.startsWith("image/") ? [`data:${mediaType};base64,${data}`] : [];
  }
  const urls = [fieldsOf(image_url).url ?? image_url, image_urls, type === "image" && fields.url];
  return urls.flat().filter((url) => typeof url === "string");
}
