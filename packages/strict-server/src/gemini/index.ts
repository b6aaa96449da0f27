import { digest, newKey } from "../signing.js";
import type { Problem } from "../types.js";
import { dataEvent, deltas, googleError, parseObject } from "../wire.js";
import type { Answer, Rendered, Wire } from "../wire.js";
import { Body, sequenceProblems, toPrompt } from "./request.js";

const STAND_IN = "skip_thought_signature_validator";

const FINISH_REASONS = {
  end: "STOP",
  calls: "STOP",
  length: "MAX_TOKENS",
  window: "MAX_TOKENS",
  refusal: "SAFETY",
};

const signature = (key: string): string => `${key}${digest("thought", key)}`;

function* signatureProblems({ contents }: Body): Generator<Problem> {
  for (const [index, { parts }] of contents.entries())
    for (const { thoughtSignature: given } of parts)
      if (given && given !== STAND_IN && given !== signature(given.slice(0, 16)))
        yield {
          rule: "changed-reasoning",
          path: `contents[${index}]`,
          message: "Corrupted thought signature.",
        };
}

function render({ text, reasoning, calls, stop, usage }: Answer, model: string): Rendered {
  const callParts = calls.map(({ name, arguments: json }, index) => ({
    functionCall: { name, args: parseObject(json) ?? {} },
    ...(index === 0 && { thoughtSignature: signature(newKey()) }),
  }));
  const thoughts = reasoning ? [{ text: reasoning, thought: true }] : [];
  const usageMetadata = {
    promptTokenCount: usage.input,
    ...(usage.read > 0 && { cachedContentTokenCount: usage.read }),
    candidatesTokenCount: usage.output - usage.reasoning,
    ...(usage.reasoning > 0 && { thoughtsTokenCount: usage.reasoning }),
    totalTokenCount: usage.input + usage.output,
  };
  const responseId = newKey();
  const response = (parts: object[], finishReason?: string): object => ({
    candidates: [{ content: { role: "model", parts }, finishReason, index: 0 }],
    usageMetadata,
    modelVersion: model,
    responseId,
  });
  const finish = FINISH_REASONS[stop];
  return {
    json: response([...thoughts, ...(text ? [{ text }] : []), ...callParts], finish),
    events: () =>
      [
        ...[...thoughts, ...deltas(text).map((text) => ({ text }))].map((part) => response([part])),
        response(callParts.length > 0 ? callParts : [{ text: "" }], finish),
      ].map(dataEvent),
  };
}

export function geminiWire(): Wire {
  return {
    open(json, _headers, path) {
      const model = /\/models\/([^/:]+):/.exec(path)?.[1] ?? "";
      const body = { ...Body.parse(json), model };
      const thoughtSignatures = !/gemini-[12]\b/.test(model);
      return {
        prompt: toPrompt(body),
        problems: [...sequenceProblems(body, { thoughtSignatures }), ...signatureProblems(body)],
        maxOutputTokens: body.generationConfig?.maxOutputTokens,
        reservesOutput: false,
        render: (answer) => render(answer, model),
      };
    },
    overflow: (window, input) => ({
      status: 400,
      message: `The input token count (${input}) exceeds the maximum number of tokens allowed (${window}).`,
    }),
    errorBody: googleError,
    errorEvents: (failure) => [dataEvent(googleError(failure))],
  };
}
