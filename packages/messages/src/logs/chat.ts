import * as z from "zod";
import { openaiChat } from "../index.js";
import { harness, withOutcome, type Outcome } from "./marks.js";
import { fieldsOf, type Conversation, type Fields, type Reading } from "./reading.js";
import { Timeline } from "./timeline.js";

/** Text, or the list of typed parts that logs use in its place. */
export const content = z
  .union([z.string(), z.array(z.looseObject({ type: z.string() }))], "expected text or parts")
  .nullish();
export type Content = z.infer<typeof content>;

export interface Call {
  id: string;
  name: string;
  /** An object, or its JSON text. */
  input: unknown;
}

/** Builds OpenAI chat messages, for the agents whose logs are in no API's own form. */
export class Chat {
  readonly #timeline = new Timeline<Fields>();
  readonly #reading: Reading;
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
    const add = (more: Call[]): void => {
      for (const { id, name, input } of more) {
        const json = typeof input === "string" ? input : JSON.stringify(input ?? {});
        toolCalls.push({ id, type: "function", function: { name, arguments: json } });
        message.tool_calls = toolCalls;
        noteCall(id);
      }
    };
    add(calls);
    this.#lastReply = key === undefined ? undefined : { key, add };
  }

  result(id: string, source: Content, outcome: Outcome = {}): void {
    const { text, images } = this.#split(source);
    const output = withOutcome(text, outcome);
    this.#timeline.addResult(id, { role: "tool", tool_call_id: id, content: output });
    // A tool message holds only text.
    if (images.length > 0) this.#addUser(harness(`Images from call ${id}`), images);
  }

  /** Notes reasoning that the log holds and a chat request cannot. */
  reasoning(text: unknown): void {
    if (text) this.#reading.leaveOut("reasoning, for which OpenAI chat has no field");
  }

  conversation(tools?: unknown): Conversation {
    const messages = this.#timeline.messages((results) => results);
    const hasTools = Array.isArray(tools) && tools.length > 0;
    return { format: openaiChat, messages, ...(hasTools && { tools }) };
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
      if (typeof part.text === "string") texts.push(part.text);
      else if (urls.length > 0) urls.forEach((url) => images.push(url));
      else this.#reading.unknown("part", part.type);
    }
    return { text: texts.join("\n"), images };
  }
}

function imageUrls({ data, mimeType, image_url, image_urls }: Fields): string[] {
  if (typeof data === "string" && typeof mimeType === "string") {
    return [`data:${mimeType};base64,${data}`];
  }
  return [fieldsOf(image_url).url, image_urls].flat().filter((url) => typeof url === "string");
}
