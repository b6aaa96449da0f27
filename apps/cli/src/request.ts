import type { Part } from "@windrow/messages";
import type { Log } from "@windrow/messages/logs";

/** A conversation in one API's form, with whatever its request carries beside the messages. */
export type Request = Omit<Log, "kind">;

/** The field of a request body that holds the messages, for the APIs with no system role. */
const ALWAYS_A_BODY: Record<string, string> = {
  anthropic: "messages",
  bedrock: "messages",
  gemini: "contents",
};

/** What to write for `request`, with `messages` in place of its own: an array, or a request body. */
export function outputOf(request: Request, messages: unknown[]): unknown {
  const { format, system, tools, body } = request;
  if (body) {
    const fields = Object.entries(body);
    return Object.fromEntries(fields.map(([k, v]) => [k, v === request.messages ? messages : v]));
  }
  if (system !== undefined && format.name === "openai-responses") {
    return { instructions: system, input: messages };
  }
  const field = ALWAYS_A_BODY[format.name];
  return field || tools ? { system, [field ?? "messages"]: messages, tools } : messages;
}

/** What the user must still add before the API takes this request. */
export function findOmissions(request: Request, messages: unknown[]): string[] {
  const { format, tools } = request;
  const isCall = ({ type }: Part): boolean => type === "tool-call";
  const lacksTools =
    format.name === "bedrock" &&
    !tools?.length &&
    messages.some((message) => format.read(message).parts.some(isCall));
  return [
    awaitsResult(request, messages) &&
      "The last call has no result yet. Add one before you send the request.",
    lacksTools &&
      "Bedrock refuses tool calls without a toolConfig. Add your tools before you send the request.",
  ].filter((warning) => warning !== false);
}

/** Compaction leaves a last call waiting, but no API takes the request until it is answered. */
function awaitsResult({ format }: Request, messages: unknown[]): boolean {
  const owed = new Map<string, number>();
  for (const part of messages.flatMap((message) => format.read(message).parts)) {
    const isCall = part.type === "tool-call" && !part.providerExecuted;
    if (isCall || part.type === "tool-result") {
      owed.set(part.id, (owed.get(part.id) ?? 0) + (isCall ? 1 : -1));
    }
  }
  return [...owed.values()].some((count) => count > 0);
}

/** A system prompt is a string, a list of blocks or messages, or a content with parts. */
export function findTexts(system: unknown): string[] {
  if (typeof system === "string") return system.trim() ? [system] : [];
  if (Array.isArray(system)) return system.flatMap(findTexts);
  if (typeof system !== "object" || system === null) return [];
  const { text, parts, content } = system as Record<string, unknown>;
  return findTexts(text ?? parts ?? content);
}
