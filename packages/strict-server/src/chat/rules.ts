import type { Problem, RuleOptions } from "../types.js";
import type { Body, Message } from "./request.js";

type Problems = Generator<Problem>;

const at = (index: number, rule: string, message: string): Problem => ({
  rule,
  path: `messages.[${index}]`,
  message,
});

function* pairing(messages: Message[], { allowPendingCalls }: RuleOptions): Problems {
  let waiting: string[] = [];
  let caller = 0;
  const unanswered = (): Problem =>
    at(
      caller,
      "missing-result",
      `An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. The following tool_call_ids did not have response messages: ${waiting.join(", ")}`,
    );

  for (const [index, message] of messages.entries()) {
    if (message.role !== "tool") {
      if (waiting.length) yield unanswered();
      waiting = (message.tool_calls ?? []).map((call) => call.id);
      caller = index;
      continue;
    }
    const position = waiting.indexOf(message.tool_call_id ?? "");
    if (position >= 0) waiting.splice(position, 1);
    else
      yield at(
        index,
        "orphan-result",
        "Invalid parameter: messages with role 'tool' must be a response to a preceeding message with 'tool_calls'.",
      );
  }
  if (waiting.length && !allowPendingCalls) yield unanswered();
}

function* emptiness(messages: Message[]): Problems {
  for (const [index, { content, refusal, tool_calls }] of messages.entries()) {
    if (tool_calls?.length === 0)
      yield at(index, "empty-calls", `Invalid 'messages[${index}].tool_calls': empty array.`);
    else if (content == null && !tool_calls && !refusal)
      yield at(index, "empty-message", "Invalid value for 'content': expected a string, got null.");
  }
}

function* mistral(messages: Message[], { allowPendingCalls }: RuleOptions): Problems {
  for (const [index, { role, tool_calls }] of messages.entries()) {
    if (role === "user" && messages[index - 1]?.role === "tool")
      yield at(index, "user-after-tool", "Unexpected role 'user' after role 'tool'");
    for (const { id } of tool_calls ?? [])
      if (!/^[a-zA-Z0-9]{9}$/.test(id))
        yield at(
          index,
          "call-id",
          `Tool call id was ${id} but must be a-z, A-Z, 0-9, with a length of 9.`,
        );
  }
  const last = messages.at(-1);
  const open =
    last?.role === "assistant" && (last.prefix || (allowPendingCalls && last.tool_calls));
  if (last && last.role !== "user" && last.role !== "tool" && !open)
    yield at(
      messages.length - 1,
      "last-role",
      `Expected last role User or Tool (or Assistant with prefix True) for serving but got ${last.role}`,
    );
}

/** As in Mistral's template, calls and their results stand outside the alternation. */
function* alternation(messages: Message[]): Problems {
  let expected = "user";
  for (const [index, { role, tool_calls }] of messages.entries()) {
    if ((role !== "user" && role !== "assistant") || tool_calls?.length) continue;
    if (role !== expected)
      yield at(index, "alternation", "Conversation roles must alternate user/assistant/user/...");
    expected = role === "user" ? "assistant" : "user";
  }
}

export const deepSeekNeedsReasoning = ({ tools, thinking }: Body): boolean =>
  !!tools?.length && thinking?.type !== "disabled";

function* deepSeek(messages: Message[]): Problems {
  for (const [index, { role, reasoning_content }] of messages.entries())
    if (role === "assistant" && reasoning_content == null)
      yield at(
        index,
        "missing-reasoning",
        "The `reasoning_content` in the thinking mode must be passed back to the API.",
      );
}

export const GEMINI_CALL_ORDER =
  "Please ensure that function call turn comes immediately after a user turn or after a function response turn.";
export const GEMINI_NO_SIGNATURE =
  "Function call is missing a thought_signature in functionCall parts.";

function* gemini({ messages, model }: Body): Problems {
  const lastUser = messages.findLastIndex((message) => message.role === "user");
  const signs = !/gemini-[12]\b/.test(model);
  for (const [index, { tool_calls }] of messages.entries()) {
    const first = tool_calls?.[0];
    if (!first) continue;
    const before = messages[index - 1]?.role;
    if (before !== "user" && before !== "tool") yield at(index, "call-order", GEMINI_CALL_ORDER);
    if (signs && index > lastUser && !first.extra_content?.google?.thought_signature)
      yield at(index, "missing-signature", GEMINI_NO_SIGNATURE);
  }
}

export function* sequenceProblems(body: Body, options: RuleOptions): Problems {
  yield* pairing(body.messages, options);
  yield* emptiness(body.messages);
  if (options.alternating) yield* alternation(body.messages);
  if (options.dialect === "mistral") yield* mistral(body.messages, options);
  if (options.dialect === "gemini") yield* gemini(body);
  if (options.dialect === "deepseek" && deepSeekNeedsReasoning(body))
    yield* deepSeek(body.messages);
}

export function* requestProblems({ model, tools, reasoning_effort }: Body): Problems {
  const version = Number(/^gpt-(\d(?:\.\d+)?)\b/.exec(model)?.[1]);
  if (version >= 5.6 && tools?.length && reasoning_effort !== "none")
    yield {
      rule: "tools-with-reasoning",
      path: "reasoning_effort",
      message: `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions. Use /v1/responses or set reasoning_effort to 'none'.`,
    };
}
