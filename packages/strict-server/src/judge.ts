import type { z } from "zod";
import * as anthropic from "./anthropic/request.js";
import { sequenceProblems as anthropicRules } from "./anthropic/rules.js";
import * as chat from "./chat/request.js";
import { sequenceProblems as chatRules } from "./chat/rules.js";
import { measure } from "./count.js";
import { Body, sequenceProblems as geminiRules, toPrompt } from "./gemini/request.js";
import * as responses from "./responses/request.js";
import { sequenceProblems as responsesRules } from "./responses/rules.js";
import type { Api, Problem, Prompt, RuleOptions } from "./types.js";
import { shapeProblems } from "./wire.js";

interface Judge {
  problems: (body: unknown, options: RuleOptions) => Problem[];
  prompt: (body: unknown) => Prompt;
}

function judge<Body>(
  listField: string,
  api: { Body: z.ZodType<Body>; toPrompt: (body: Body) => Prompt },
  rules: (body: Body, options: RuleOptions) => Iterable<Problem>,
): Judge {
  const parse = (body: unknown): Body =>
    api.Body.parse(Array.isArray(body) ? { [listField]: body } : body);
  return {
    problems: (body, options) => [...rules(parse(body), options)],
    prompt: (body) => api.toPrompt(parse(body)),
  };
}

const JUDGES: Record<Api, Judge> = {
  "openai-chat": judge("messages", chat, chatRules),
  "openai-responses": judge("input", responses, responsesRules),
  anthropic: judge("messages", anthropic, anthropicRules),
  gemini: judge("contents", { Body, toPrompt }, geminiRules),
};

/** The sequence rules that a request body, or its bare list of messages, breaks. */
export function problemsIn(api: Api, body: unknown, options: RuleOptions = {}): Problem[] {
  try {
    return JUDGES[api].problems(body, options);
  } catch (error) {
    return shapeProblems(error);
  }
}

/** The input tokens of a request body, or its bare list of messages. Throws if it is malformed. */
export function countRequest(api: Api, body: unknown): number {
  return measure(JUDGES[api].prompt(body)).total;
}
