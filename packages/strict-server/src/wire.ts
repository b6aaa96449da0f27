import type { IncomingHttpHeaders } from "node:http";
import * as z from "zod";
import type { Call, Problem, Prompt, Step } from "./types.js";

/** What the server has decided to say, before an API gives it a shape. */
export interface Answer {
  text: string;
  reasoning: string | undefined;
  redactedReasoning: boolean;
  calls: Omit<Call, "id">[];
  stop: "end" | "calls" | "length" | "window" | "refusal";
  usage: { input: number; read: number; written: number; output: number; reasoning: number };
}

export interface Failure {
  status: number;
  message: string;
  code?: string;
  param?: string;
}

export interface Rendered {
  json: unknown;
  /** Server-sent events, each with its blank line. */
  events: () => string[];
}

/** A request of a valid shape, as its API understands it. */
export interface Exchange {
  prompt: Prompt;
  problems: Problem[];
  maxOutputTokens: number | undefined;
  /** Whether the output limit must fit in the window beside the input. */
  reservesOutput: boolean;
  /** Whether the request asks for its oldest items to be dropped. */
  truncates?: boolean;
  render: (answer: Answer) => Rendered;
}

/** All that the server knows of one API. */
export interface Wire {
  /** Throws a ZodError for a body of the wrong shape. */
  open: (body: unknown, headers: IncomingHttpHeaders, path: string) => Exchange;
  overflow: (window: number, input: number, reserved: number) => Failure;
  errorBody: (failure: Failure) => unknown;
  /** The events that report a failure inside a stream that has begun. */
  errorEvents: (failure: Failure) => string[];
}

export function step(role: Step["role"], fields: Partial<Step> = {}): Step {
  return { role, text: "", reasoning: "", calls: [], images: 0, ...fields };
}

export const lines = (texts: (string | null | undefined)[]): string =>
  texts.filter(Boolean).join("\n");

export function shapeProblems(error: unknown): Problem[] {
  if (!(error instanceof z.ZodError)) throw error;
  return error.issues.map((issue) => {
    const path = issue.path.join(".");
    return { rule: "malformed", path, message: `${path || "body"}: ${issue.message}` };
  });
}

export const dataEvent = (data: unknown): string => `data: ${JSON.stringify(data)}\n\n`;

export const namedEvent = (data: { type: string; [field: string]: unknown }): string =>
  `event: ${data.type}\n${dataEvent(data)}`;

/** Splits text into up to three deltas: enough to test a reader, and cheap in long runs. */
export function deltas(text: string): string[] {
  const characters = [...text];
  const size = Math.ceil(characters.length / 3);
  return [0, 1, 2].map((n) => characters.slice(n * size, (n + 1) * size).join("")).filter(Boolean);
}

export function parseObject(json: string): Record<string, unknown> | undefined {
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}

export function openAiError({ status, message, code, param }: Failure): Record<string, unknown> {
  const type = status === 429 ? "tokens" : status >= 500 ? "server_error" : "invalid_request_error";
  return { message, type, param: param ?? null, code: code ?? null };
}

const GOOGLE_STATUSES: Record<number, string> = {
  400: "INVALID_ARGUMENT",
  429: "RESOURCE_EXHAUSTED",
  500: "INTERNAL",
};

export function googleError({ status, message }: Failure): { error: object } {
  return { error: { code: status, message, status: GOOGLE_STATUSES[status] ?? "UNAVAILABLE" } };
}
