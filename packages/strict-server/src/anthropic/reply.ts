import { newKey } from "../signing.js";
import { deltas, namedEvent, parseObject, type Answer, type Rendered } from "../wire.js";
import { newCallId, sign, type Place } from "./thinking.js";

const STOP_REASONS = {
  end: "end_turn",
  calls: "tool_use",
  length: "max_tokens",
  window: "model_context_window_exceeded",
  refusal: "refusal",
};

interface Output {
  block: object;
  /** How the block differs when it starts. */
  start: object;
  changes: object[];
}

function outputsOf({ text, reasoning, redactedReasoning, calls }: Answer, place: Place): Output[] {
  const outputs: Output[] = [];
  if (reasoning !== undefined) {
    const { key, signature } = sign(place, reasoning);
    place = { ...place, previous: key };
    outputs.push({
      block: { type: "thinking", thinking: reasoning, signature },
      start: { thinking: "", signature: "" },
      changes: [
        ...deltas(reasoning).map((thinking) => ({ type: "thinking_delta", thinking })),
        { type: "signature_delta", signature },
      ],
    });
  }
  if (redactedReasoning) {
    const block = { type: "redacted_thinking", data: sign(place, "").signature };
    outputs.push({ block, start: {}, changes: [] });
  }
  const thinkingBlocks = outputs.length;
  if (text)
    outputs.push({
      block: { type: "text", text },
      start: { text: "" },
      changes: deltas(text).map((text) => ({ type: "text_delta", text })),
    });
  for (const { name, arguments: json } of calls)
    outputs.push({
      block: {
        type: "tool_use",
        id: newCallId(thinkingBlocks),
        name,
        input: parseObject(json) ?? {},
      },
      start: { input: {} },
      // A call without arguments streams only the empty string.
      changes: ["", ...deltas(json === "{}" ? "" : json)].map((partial_json) => ({
        type: "input_json_delta",
        partial_json,
      })),
    });
  return outputs;
}

/** `fields` are further fields of the message. */
export function render(answer: Answer, place: Place, fields: object): Rendered {
  const outputs = outputsOf(answer, place);
  const { input, read, written, output } = answer.usage;
  const usage = {
    input_tokens: input - read - written,
    cache_creation_input_tokens: written,
    cache_read_input_tokens: read,
    output_tokens: output,
  };
  const stop = { stop_reason: STOP_REASONS[answer.stop], stop_sequence: null };
  const json = {
    id: `msg_${newKey()}`,
    type: "message",
    role: "assistant",
    ...fields,
    content: outputs.map(({ block }) => block),
    ...stop,
    usage,
  };
  const begun = { ...json, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } };

  const events = (): string[] =>
    [
      { type: "message_start", message: begun },
      { type: "ping" },
      ...outputs.flatMap(({ block, start, changes }, index) => [
        { type: "content_block_start", index, content_block: { ...block, ...start } },
        ...changes.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: stop, usage },
      { type: "message_stop" },
    ].map(namedEvent);

  return { json, events };
}
