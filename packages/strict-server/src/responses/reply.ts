import { newKey } from "../signing.js";
import { deltas, namedEvent, type Answer, type Rendered } from "../wire.js";
import { allTools, type Body, type Item, type Tool } from "./request.js";
import { encrypt, idSuffix } from "./signatures.js";

type Event = { type: string; [field: string]: unknown };

interface Output {
  item: Item & { id: string; status?: string };
  /** How the item differs when it is first announced. */
  added: object;
  events: Event[];
}

function reasoningOutput(key: string, text: string): Output {
  const part = { type: "summary_text", text };
  const events = [
    { type: "reasoning_summary_part.added", part: { ...part, text: "" } },
    ...deltas(text).map((delta) => ({ type: "reasoning_summary_text.delta", delta })),
    { type: "reasoning_summary_text.done", text },
    { type: "reasoning_summary_part.done", part },
  ];
  const content = encrypt(key);
  return {
    item: {
      id: `rs_${key}`,
      type: "reasoning",
      summary: text ? [part] : [],
      encrypted_content: content,
    },
    // Partial, as it may be at OpenAI: a client must wait for the finished item.
    added: { summary: [], encrypted_content: content.slice(0, 20) },
    events: text ? events.map((event) => ({ ...event, summary_index: 0 })) : [],
  };
}

function messageOutput(suffix: string, text: string, refused: boolean): Output {
  const [type, field] = refused ? ["refusal", "refusal"] : ["output_text", "text"];
  const part = { type, [field]: text, ...(!refused && { annotations: [], logprobs: [] }) };
  const events = [
    { type: "content_part.added", part: { ...part, [field]: "" } },
    ...deltas(text).map((delta) => ({ type: `${type}.delta`, delta, logprobs: [] })),
    { type: `${type}.done`, [field]: text, logprobs: [] },
    { type: "content_part.done", part },
  ];
  return {
    item: {
      id: `msg_${suffix}`,
      type: "message",
      status: "completed",
      role: "assistant",
      content: [part],
    },
    added: { status: "in_progress", content: [] },
    events: events.map((event) => ({ ...event, content_index: 0 })),
  };
}

/** Whether the request defines `name` as a tool that takes free text, at any depth of namespaces. */
function isCustom(name: string, tools: readonly Tool[]): boolean {
  return tools.some((tool) =>
    tool.tools ? isCustom(name, tool.tools) : tool.type === "custom" && tool.name === name,
  );
}

function customCallOutput(
  suffix: string,
  { name, arguments: input }: Answer["calls"][number],
): Output {
  const ids = { id: `ctc_${suffix}`, call_id: `call_${suffix}` };
  return {
    item: { ...ids, type: "custom_tool_call", status: "completed", name, input },
    added: { status: "in_progress", input: "" },
    events: [
      ...deltas(input).map((delta) => ({ type: "custom_tool_call_input.delta", delta })),
      { type: "custom_tool_call_input.done", input },
    ],
  };
}

function callOutput(suffix: string, call: Answer["calls"][number]): Output {
  const ids = { id: `fc_${suffix}`, call_id: `call_${suffix}` };
  return {
    item: { ...ids, type: "function_call", status: "completed", ...call },
    added: { status: "in_progress", arguments: "" },
    events: [
      ...deltas(call.arguments).map((delta) => ({ type: "function_call_arguments.delta", delta })),
      { type: "function_call_arguments.done", ...call },
    ],
  };
}

function outputsOf({ text, reasoning, calls, stop }: Answer, tools: Tool[]): Output[] {
  const key = newKey();
  const reasoned = reasoning !== undefined;
  const outputs: Output[] = [];
  const suffix = (): string => idSuffix(key, outputs.length, reasoned);
  if (text || stop === "end") outputs.push(messageOutput(suffix(), text, stop === "refusal"));
  for (const call of calls) {
    outputs.push((isCustom(call.name, tools) ? customCallOutput : callOutput)(suffix(), call));
  }
  return reasoned ? [reasoningOutput(key, reasoning), ...outputs] : outputs;
}

export function render(
  answer: Answer,
  body: Body,
): Rendered & { id: string; output: Output["item"][] } {
  const outputs = outputsOf(answer, allTools(body));
  const output = outputs.map(({ item }) => item);
  const cut = answer.stop === "length" || answer.stop === "window";
  const last = output.at(-1);
  if (cut && last?.status) last.status = "incomplete";

  const { usage } = answer;
  const begun = {
    id: `resp_${newKey()}`,
    object: "response",
    created_at: Math.floor(Date.now() / 1000),
    model: body.model,
    status: "in_progress",
    error: null,
    incomplete_details: null,
    output: [],
    usage: null,
  };
  const json = {
    ...begun,
    status: cut ? "incomplete" : "completed",
    incomplete_details: cut ? { reason: "max_output_tokens" } : null,
    output,
    usage: {
      input_tokens: usage.input,
      input_tokens_details: { cached_tokens: usage.read, cache_write_tokens: usage.written },
      output_tokens: usage.output,
      output_tokens_details: { reasoning_tokens: usage.reasoning },
      total_tokens: usage.input + usage.output,
    },
  };

  const events = (): string[] =>
    [
      { type: "created", response: begun },
      { type: "in_progress", response: begun },
      ...outputs.flatMap(({ item, added, events }, output_index) => [
        { type: "output_item.added", output_index, item: { ...item, ...added } },
        ...events.map((event) => ({ ...event, output_index, item_id: item.id })),
        { type: "output_item.done", output_index, item },
      ]),
      { type: json.status, response: json },
    ].map((event, n) =>
      namedEvent({ ...event, type: `response.${event.type}`, sequence_number: n }),
    );

  return { json, events, id: json.id, output };
}
