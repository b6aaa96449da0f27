import type { StrictServerOptions } from "../types.js";
import { namedEvent, type Failure, type Wire } from "../wire.js";
import { render } from "./reply.js";
import { Body, isBefore, toPrompt, toTurns } from "./request.js";
import { hasBindingBeta, requestProblems, sequenceProblems } from "./rules.js";
import { checkThinking } from "./thinking.js";

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

const errorBody = ({ status, message }: Failure): { type: string; error: object } => ({
  type: "error",
  error: { type: ERROR_TYPES[status] ?? "api_error", message },
});

export function anthropicWire(options: StrictServerOptions): Wire {
  return {
    open(json, headers) {
      const body = Body.parse(json);
      const turns = toTurns(body);
      const { problems, dropped, next } = checkThinking(body, turns, options);
      const kept = turns.map((turn) => ({
        ...turn,
        blocks: turn.blocks.filter((block) => !dropped.has(block.path)),
      }));
      const input_transformations = [...dropped].map((path) => ({
        type: "thinking_dropped",
        path,
        reason: "prefix_binding_mismatch",
      }));
      const fields = {
        model: body.model,
        ...(hasBindingBeta(headers) && { input_transformations }),
      };
      return {
        prompt: toPrompt(body, kept),
        problems: [
          ...sequenceProblems(body, options, turns),
          ...requestProblems(body, headers),
          ...problems,
        ],
        maxOutputTokens: body.max_tokens,
        reservesOutput: isBefore(4.5, body.model),
        render: (answer) => render(answer, next, fields),
      };
    },
    overflow: (window, input, reserved) => ({
      status: 400,
      message:
        input > window
          ? `prompt is too long: ${input} tokens > ${window} maximum`
          : `input length and \`max_tokens\` exceed context limit: ${input} + ${reserved} > ${window}, decrease input length or \`max_tokens\` and try again`,
    }),
    errorBody,
    errorEvents: (failure) => [namedEvent(errorBody(failure))],
  };
}
