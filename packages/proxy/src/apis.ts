import {
  anthropic,
  gemini,
  heldByServer,
  ollama,
  openaiChat,
  openaiResponses,
  type Format,
  type Message,
} from "@windrow/messages";
import { dig, isRecord, type Fields } from "./json.js";

/** Where one API keeps each thing in its requests and replies. */
export interface Api {
  path: RegExp;
  format: Format<unknown>;
  /** The field that holds the conversation. */
  field: string;
  system: (body: Fields) => unknown;
  maxOutputTokens: (body: Fields) => unknown;
  isStreamed: (body: Fields, url: URL) => boolean;
  /** The fields that turn a streamed request into one that is not. */
  unstreamed: Fields;
  /** The fields that a new request for one short answer needs, besides its message. */
  question: (body: Fields, maxTokens: number) => Fields;
  /** The messages in a reply that was not streamed. */
  answer: (reply: unknown) => unknown;
}

const none = (): undefined => undefined;
const saysStream = (body: Fields): boolean => body.stream === true;

/** A message that a client sends again is the same object, and what it reads as is kept with it. */
function readingOnce(format: Format<unknown>): Format<unknown> {
  const known = new WeakMap<object, Message>();
  function read(wire: unknown): Message {
    if (!isRecord(wire)) return format.read(wire);
    let message = known.get(wire);
    if (!message) known.set(wire, (message = format.read(wire)));
    return message;
  }
  return { ...format, read };
}

const APIS: Api[] = [
  {
    path: /\/chat\/completions\/?$/,
    format: readingOnce(openaiChat),
    field: "messages",
    system: none,
    maxOutputTokens: (body) => body.max_completion_tokens ?? body.max_tokens,
    isStreamed: saysStream,
    unstreamed: { stream: undefined, stream_options: undefined },
    // Servers disagree on the name of the cap, so it goes by the name that the client uses.
    question: ({ model, max_tokens, max_completion_tokens }, maxTokens) => ({
      model,
      max_tokens: max_tokens ? maxTokens : undefined,
      max_completion_tokens: max_completion_tokens ? maxTokens : undefined,
    }),
    answer: (reply) => dig(reply, "choices", 0, "message"),
  },
  {
    path: /\/responses\/?$/,
    format: readingOnce(openaiResponses),
    field: "input",
    system: (body) => body.instructions,
    maxOutputTokens: (body) => body.max_output_tokens,
    isStreamed: saysStream,
    unstreamed: { stream: undefined, stream_options: undefined, background: undefined },
    question: ({ model }) => ({ model, store: false }),
    answer: (reply) => dig(reply, "output"),
  },
  {
    path: /(?:^|\/v1)\/messages\/?$/,
    format: readingOnce(anthropic),
    field: "messages",
    system: (body) => body.system,
    maxOutputTokens: (body) => body.max_tokens,
    isStreamed: saysStream,
    unstreamed: { stream: undefined },
    question: ({ model }, maxTokens) => ({ model, max_tokens: maxTokens }),
    answer: (reply) => ({ role: "assistant", content: dig(reply, "content") }),
  },
  {
    path: /(?::|%3A)(?:g|streamG)enerateContent$/,
    format: readingOnce(gemini),
    field: "contents",
    system: (body) => body.systemInstruction ?? body.system_instruction,
    maxOutputTokens: (body) =>
      dig(body, "generationConfig", "maxOutputTokens") ??
      dig(body, "generation_config", "max_output_tokens"),
    isStreamed: (_, url) => url.pathname.endsWith("streamGenerateContent"),
    unstreamed: {},
    question: () => ({}),
    answer: (reply) => dig(reply, "candidates", 0, "content"),
  },
  {
    path: /\/api\/chat\/?$/,
    format: readingOnce(ollama),
    field: "messages",
    system: none,
    maxOutputTokens: (body) => dig(body, "options", "num_predict"),
    isStreamed: (body) => body.stream !== false,
    unstreamed: { stream: false },
    // With other options Ollama would load the model anew.
    question: ({ model, options, keep_alive }) => ({ model, options, keep_alive, stream: false }),
    answer: (reply) => dig(reply, "message"),
  },
];

export function findApi(method: string, url: URL): Api | undefined {
  return method === "POST" ? APIS.find(({ path }) => path.test(url.pathname)) : undefined;
}

/** Gemini names the model in the path, and Azure its deployment. */
export function findModel(body: Fields, url: URL): string {
  const inPath = /\/(?:models|deployments)\/([^/:%]{1,200})/.exec(url.pathname)?.[1];
  return typeof body.model === "string" ? body.model.slice(0, 200) : (inPath ?? "");
}

/** The URL at which the same request is answered in one piece. */
export function unstreamedUrl(url: URL): URL {
  const whole = new URL(url);
  whole.pathname = url.pathname.replace(/streamGenerateContent$/, "generateContent");
  if (whole.pathname !== url.pathname) whole.searchParams.delete("alt");
  return whole;
}

export function readMessages({ field }: Api, body: Fields): unknown[] | undefined {
  const value = body[field];
  if (field === "input" && typeof value === "string") return [{ role: "user", content: value }];
  return Array.isArray(value) ? value : undefined;
}

export function whyLeftAlone(body: Fields): string | undefined {
  const field = heldByServer(body);
  if (field) return `The provider holds part of the history (${field}).`;
  const last: unknown = Array.isArray(body.input) ? body.input.at(-1) : undefined;
  const asksProvider = body.compaction || dig(last, "type") === "compaction_trigger";
  return asksProvider ? "The request asks for the provider's own compaction." : undefined;
}
