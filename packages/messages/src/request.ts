import { textOf } from "./content.js";
import { isBlank, isFields, type Fields } from "./fields.js";
import type { Format, RequestLayout } from "./format.js";
import type { Message, Part } from "./message.js";
import { isOwn } from "./native.js";
import { fillerTurn } from "./notices.js";

type Writer = Pick<Format<unknown>, "name" | "write" | "request">;
type Write = Parameters<RequestLayout>[1];

/** How each API lays a conversation out in a request body. */
export const LAYOUTS = {
  "openai-responses": (messages, write) => ({ input: write(messages) }),
  anthropic: (messages, write) => {
    const { system, turns } = splitSystem(messages);
    const prompt = asUserTurn(system, write);
    // A turn that the format read is left to open: its thinking may be bound to what stood before
    // it, and a signed compaction block must come first.
    const isLeft = isOwn(turns[0], "anthropic");
    return {
      ...(prompt && { system: prompt.content }),
      messages: isLeft ? write(turns) : openWithUser(turns, write),
    };
  },
  bedrock: (messages, write) => {
    const { system, turns } = splitSystem(messages);
    const prompt = asUserTurn(system, write);
    return { ...(prompt && { system: prompt.content }), messages: openWithUser(turns, write) };
  },
  gemini: (messages, write) => {
    const { system, turns } = splitSystem(messages);
    const prompt = asUserTurn(system, write);
    const instruction = prompt && { systemInstruction: { parts: prompt.parts } };
    return { ...instruction, contents: openWithUser(turns.map(disownSystem), write) };
  },
  "ai-sdk": (messages, write) => {
    const { system, turns } = splitSystem(messages);
    const written = write(system) as Fields[];
    const text = textOf(textsOf(system));
    const prompt = written.some((message) => message.providerOptions) ? written : text;
    return { ...(text && { system: prompt }), messages: write(turns.map(disownSystem)) };
  },
} satisfies Record<string, RequestLayout>;

/**
 * The conversation's fields of a request body: `messages`, `input` or `contents`, with the leading
 * system messages in `system` or `systemInstruction` where the API keeps them apart.
 */
export function writeRequest(
  format: Writer,
  messages: readonly Message[],
): Record<string, unknown> {
  const named = Object.entries(LAYOUTS).find(([name]) => name === format.name)?.[1];
  const layout = format.request ?? named;
  const write: Write = (list) => format.write(list);
  return layout ? layout(messages, write) : { messages: write(messages) };
}

/**
 * The field by which a request body says that the server holds part of its history, if it has one.
 * What such a request sends cannot be measured or repaired, so it must go on as it is.
 */
export function heldByServer(body: object): string | undefined {
  const fields = body as Fields;
  const named = ["previous_response_id", "conversation", "cachedContent", "cached_content"];
  const field = named.find((name) => fields[name]);
  if (field) return field;
  if (isFields(fields.thread) && fields.thread.type === "continue") return "thread";
  return Array.isArray(fields.input) && fields.input.some(isItemReference)
    ? "item_reference"
    : undefined;
}

/** An item of OpenAI's Responses API that only names a stored one. It may leave its type out. */
export function isItemReference(item: unknown): boolean {
  if (!isFields(item) || typeof item.id !== "string") return false;
  return (item.type ?? item.role ?? "item_reference") === "item_reference";
}

function splitSystem(messages: readonly Message[]): { system: Message[]; turns: Message[] } {
  const firstTurn = messages.findIndex(({ role }) => role !== "system");
  const end = firstTurn < 0 ? messages.length : firstTurn;
  return { system: messages.slice(0, end), turns: messages.slice(end) };
}

function textsOf(messages: Message[]): Part[] {
  return messages
    .flatMap(({ parts }) => parts)
    .filter((part) => part.type === "text" && !isBlank(part.text));
}

/** Written as a user's turn, the prompt's blocks keep their cache marks. */
function asUserTurn(system: Message[], write: Write): Fields | undefined {
  return write([{ role: "user", parts: textsOf(system) }])[0] as Fields | undefined;
}

/** Without its `native`, a system message in mid-conversation is written as a user's turn. */
function disownSystem(message: Message): Message {
  return message.role === "system" ? { role: "system", parts: message.parts } : message;
}

/** Gemini refuses an opening call, and Bedrock any opening assistant turn. */
function openWithUser(turns: Message[], write: Write): unknown[] {
  const written = write(turns) as Fields[];
  const opensWithModel = written[0]?.role === "assistant" || written[0]?.role === "model";
  return opensWithModel ? [...write([fillerTurn()]), ...written] : written;
}
