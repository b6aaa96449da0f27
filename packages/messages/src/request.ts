import { textOf } from "./content.js";
import { isBlank, type Fields } from "./fields.js";
import type { Format } from "./format.js";
import type { Message, Part } from "./message.js";
import { isOwn } from "./native.js";
import { fillerTurn } from "./notices.js";

type Writer = Pick<Format<unknown>, "name" | "write">;

/**
 * The conversation's fields of a request body: `messages`, `input` or `contents`, with the leading
 * system messages in `system` or `systemInstruction` where the API keeps them apart.
 */
export function writeRequest(
  format: Writer,
  messages: readonly Message[],
): Record<string, unknown> {
  switch (format.name) {
    case "openai-responses":
      return { input: format.write(messages) };
    case "anthropic": {
      const { system, turns } = splitSystem(messages);
      // Written as a user's turn, the blocks keep their cache marks.
      const [prompt] = format.write([{ role: "user", parts: textsOf(system) }]) as Fields[];
      return { ...(prompt && { system: prompt.content }), messages: openWithUser(format, turns) };
    }
    case "gemini": {
      const { system, turns } = splitSystem(messages);
      const [prompt] = format.write([{ role: "user", parts: textsOf(system) }]) as Fields[];
      const instruction = prompt && { systemInstruction: { parts: prompt.parts } };
      return { ...instruction, contents: openWithUser(format, turns.map(disownSystem)) };
    }
    case "ai-sdk": {
      const { system, turns } = splitSystem(messages);
      const written = format.write(system) as Fields[];
      const text = textOf(textsOf(system));
      const prompt = written.some((message) => message.providerOptions) ? written : text;
      return { ...(text && { system: prompt }), messages: format.write(turns.map(disownSystem)) };
    }
    default:
      return { messages: format.write(messages) };
  }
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

/** Without its `native`, a system message in mid-conversation is written as a user's turn. */
function disownSystem(message: Message): Message {
  return message.role === "system" ? { role: "system", parts: message.parts } : message;
}

/**
 * Gemini refuses an opening call, and Bedrock any opening assistant turn. A turn that the format
 * read itself is left to open, since its thinking may be bound to what stood before it.
 */
function openWithUser(format: Writer, turns: Message[]): unknown[] {
  const written = format.write(turns) as Fields[];
  const isLeft = format.name === "anthropic" && isOwn(turns[0], format.name);
  const opensWithModel = written[0]?.role === "assistant" || written[0]?.role === "model";
  return opensWithModel && !isLeft ? [...format.write([fillerTurn()]), ...written] : written;
}
