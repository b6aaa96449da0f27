import type { IncomingHttpHeaders } from "node:http";

export type Api = "openai-chat" | "openai-responses" | "anthropic" | "gemini";
export type ServedApi = Api;
/** A provider that speaks OpenAI's chat API with rules and quirks of its own. */
export type Dialect = "mistral" | "deepseek" | "gemini";

export interface Problem {
  /** A stable name, such as "orphan-result". */
  rule: string;
  path: string;
  message: string;
}

export interface RuleOptions {
  /** Allow the last calls to await their results, as in a stored transcript. */
  allowPendingCalls?: boolean;
  dialect?: Dialect;
  /** Anthropic: refuse a leading assistant turn, as most models on Bedrock do. */
  userFirst?: boolean;
  /** Chat: demand that user and assistant take turns, as Gemma's and Mistral's templates do. */
  alternating?: boolean;
  /** Native Gemini: require Gemini 3's thought signatures. */
  thoughtSignatures?: boolean;
}

export interface Call {
  id: string;
  name: string;
  /** JSON text. */
  arguments: string;
}

/** One message, whatever the API. Each tool result is a step of its own. */
export interface Step {
  role: "system" | "user" | "assistant" | "tool";
  text: string;
  reasoning: string;
  calls: Call[];
  images: number;
  /** On a tool step, the call that it answers. */
  callId?: string | undefined;
  name?: string | undefined;
  /** Whether it carries Anthropic's `cache_control`. */
  cacheMark?: boolean;
}

export interface Tool {
  name: string;
  description: string;
  parameters: unknown;
  cacheMark?: boolean;
}

/** What a model would read. */
export interface Prompt {
  api: Api;
  model: string;
  steps: Step[];
  tools: Tool[];
}

export interface SeenRequest extends Prompt {
  api: ServedApi;
  /** How many requests arrived before this one, refused ones included. */
  index: number;
  /** All text, tool arguments and results, without reasoning, joined by line breaks. */
  text: string;
  /** The size of the input, after `tokenMultiplier`. */
  tokens: number;
  maxOutputTokens: number | undefined;
  stream: boolean;
  path: string;
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
  rawBody: string;
}

export interface Reply {
  text?: string;
  /** An empty string is sent too, as thinking that is only a signature. */
  reasoning?: string;
  /** Anthropic: also send a `redacted_thinking` block. */
  redactedReasoning?: boolean;
  /** `input` defaults to `{}`. `arguments` is sent in its place as it is, valid JSON or not. */
  calls?: { name: string; input?: unknown; arguments?: string }[];
  /** Send `text` as a refusal. */
  refusal?: boolean;
}

export interface BrokenStream {
  fault: "reset" | "stall" | "early-end" | "stream-error";
  /** The reply that is broken off. */
  reply?: Reply;
  /** How many events get through. By default half, which includes some output. */
  afterEvents?: number;
}

export type Fault =
  | { fault: "rate-limit"; retryAfterMs?: number }
  | { fault: "server-error" | "overloaded" | "broken-tool-json" }
  | { fault: "html"; status?: number }
  | { fault: "huge-event"; bytes: number }
  | BrokenStream
  | {
      fault: "raw";
      body: string | Uint8Array;
      /** Byte offsets at which one write ends and the next begins. */
      cuts?: number[];
      status?: number;
      headers?: Record<string, string>;
    };

export interface StrictServerOptions extends Pick<
  RuleOptions,
  "dialect" | "userFirst" | "alternating"
> {
  /** Called for each request that is valid and fits. If it throws, so does `close()`. */
  reply?: (request: SeenRequest) => Scripted | Promise<Scripted>;
  /** Unlimited by default. */
  contextWindow?: number;
  /** Scales every count, to act as a model with another tokenizer. */
  tokenMultiplier?: number;
  /** How an input over the window is answered. "error" by default. */
  overflow?: "error" | "stream-error" | "stop-reason" | "truncate";
  /** Anthropic: whether an edit voids later thinking. By default it does from Claude 5.1 on. */
  boundThinking?: boolean;
  /** Anthropic: accept an open tool round without its thinking. Default: if no thinking is sent. */
  allowStrippedToolRound?: boolean;
  /** The shortest prefix that is cached. 1024 by default. */
  minCachedTokens?: number;
  latencyMs?: number;
  /** With "last", each list of records holds only its newest entry. */
  keep?: "all" | "last";
  /** With false, each socket closes after its response, so none is left idle. */
  keepAlive?: boolean;
  /** A free one by default. */
  port?: number;
}

export type Scripted = string | Reply | Fault;
