import { newKey } from "../signing.js";
import type { Dialect } from "../types.js";
import { dataEvent, deltas, type Answer, type Rendered } from "../wire.js";
import type { Body } from "./request.js";
import { newCallId, thoughtSignature } from "./signatures.js";

const FINISH_REASONS = {
  end: "stop",
  calls: "tool_calls",
  length: "length",
  window: "length",
  refusal: "stop",
};

function usageOf({ usage }: Answer, dialect: Dialect | undefined): object {
  const { input, read, written, output, reasoning } = usage;
  return {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    prompt_tokens_details: {
      cached_tokens: read,
      ...(!dialect && { cache_write_tokens: written }),
    },
    completion_tokens_details: { reasoning_tokens: reasoning },
    ...(dialect === "deepseek" && {
      prompt_cache_hit_tokens: read,
      prompt_cache_miss_tokens: input - read,
    }),
  };
}

const mistralThinking = (text: string): object => ({
  type: "thinking",
  thinking: [{ type: "text", text }],
});

export function render(answer: Answer, body: Body, dialect: Dialect | undefined): Rendered {
  const { text, stop } = answer;
  const thinksUnasked = dialect === "deepseek" && body.thinking?.type !== "disabled";
  // Gemini shows its reasoning only as a signature.
  const reasoning =
    dialect === "gemini" ? "" : (answer.reasoning ?? (thinksUnasked ? "Thinking." : ""));
  const calls = answer.calls.map((call, n) => {
    const id = newCallId(dialect, reasoning);
    const signed = dialect === "gemini" && n === 0;
    const extra = signed && {
      extra_content: { google: { thought_signature: thoughtSignature(id) } },
    };
    return { id, type: "function", function: call, ...extra };
  });
  const textField = stop === "refusal" ? "refusal" : "content";
  const finish_reason = dialect === "gemini" && stop === "calls" ? "stop" : FINISH_REASONS[stop];
  const usage = usageOf(answer, dialect);
  const head = {
    id: `chatcmpl-${newKey()}`,
    created: Math.floor(Date.now() / 1000),
    model: body.model,
  };

  const message = {
    role: "assistant",
    content: null,
    refusal: null,
    [textField]: text || (calls.length ? null : ""),
    ...(reasoning &&
      (dialect === "mistral"
        ? { content: [mistralThinking(reasoning), { type: "text", text }] }
        : { reasoning_content: reasoning })),
    ...(calls.length > 0 && { tool_calls: calls }),
  };

  function callDeltas(): object[] {
    // These two send each call whole, with no index.
    if (dialect === "mistral" || dialect === "gemini") return calls;
    return calls.flatMap((call, index) => [
      { index, ...call, function: { name: call.function.name, arguments: "" } },
      ...deltas(call.function.arguments).map((part) => ({ index, function: { arguments: part } })),
    ]);
  }

  function events(): string[] {
    const chunk = (fields: object): string =>
      dataEvent({ ...head, object: "chat.completion.chunk", ...fields });
    const usageOnFinish = dialect === "mistral" || dialect === "deepseek";
    const changes = [
      { role: "assistant", content: "" },
      ...deltas(reasoning).map((part) =>
        dialect === "mistral" ? { content: [mistralThinking(part)] } : { reasoning_content: part },
      ),
      ...deltas(text).map((part) => ({ [textField]: part })),
      ...callDeltas().map((call) => ({ tool_calls: [call] })),
    ];
    return [
      ...changes.map((delta) => chunk({ choices: [{ index: 0, delta, finish_reason: null }] })),
      chunk({ choices: [{ index: 0, delta: {}, finish_reason }], ...(usageOnFinish && { usage }) }),
      ...(body.stream_options?.include_usage && !usageOnFinish
        ? [chunk({ choices: [], usage })]
        : []),
      "data: [DONE]\n\n",
    ];
  }

  const choices = [{ index: 0, message, logprobs: null, finish_reason }];
  return { json: { ...head, object: "chat.completion", choices, usage }, events };
}
