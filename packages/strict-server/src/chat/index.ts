import type { Dialect, StrictServerOptions } from "../types.js";
import { dataEvent, googleError, openAiError, type Failure, type Wire } from "../wire.js";
import { render } from "./reply.js";
import { Body, toPrompt } from "./request.js";
import { requestProblems, sequenceProblems } from "./rules.js";
import { signatureProblems } from "./signatures.js";

function overflowMessage(
  window: number,
  input: number,
  reserved: number,
  dialect?: Dialect,
): string {
  if (dialect === "mistral")
    return `Prompt contains ${input} tokens, too large for model with ${window} maximum context length`;
  if (dialect === "gemini")
    return `The input token count (${input}) exceeds the maximum number of tokens allowed (${window}).`;
  const detail = reserved
    ? `you requested ${input + reserved} tokens (${input} in the messages, ${reserved} in the completion). Please reduce the length of the messages or completion.`
    : `your messages resulted in ${input} tokens. Please reduce the length of the messages.`;
  return `This model's maximum context length is ${window} tokens. However, ${detail}`;
}

function errorBody(failure: Failure, dialect?: Dialect): unknown {
  if (dialect === "mistral") return { object: "error", ...openAiError(failure) };
  if (dialect === "gemini") return [googleError(failure)];
  return { error: openAiError(failure) };
}

export function chatWire(options: StrictServerOptions): Wire {
  const { dialect } = options;
  return {
    open(json) {
      const body = Body.parse(json);
      return {
        prompt: toPrompt(body),
        problems: [
          ...sequenceProblems(body, options),
          ...requestProblems(body),
          ...signatureProblems(body, dialect),
        ],
        maxOutputTokens: body.max_completion_tokens ?? body.max_tokens ?? undefined,
        reservesOutput: !dialect || dialect === "deepseek",
        render: (answer) => render(answer, body, dialect),
      };
    },
    overflow: (window, input, reserved) => ({
      status: 400,
      message: overflowMessage(window, input, reserved, dialect),
      ...(!dialect && { code: "context_length_exceeded", param: "messages" }),
    }),
    errorBody: (failure) => errorBody(failure, dialect),
    errorEvents: (failure) => [dataEvent({ error: openAiError(failure) })],
  };
}
