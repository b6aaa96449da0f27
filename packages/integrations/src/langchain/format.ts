import { AIMessage, HumanMessage, SystemMessage, ToolMessage } from "@langchain/core/messages";
import type { BaseMessage, MessageContent, ToolCall } from "@langchain/core/messages";
import { checkPairing, openaiChat } from "@windrow/messages";
import type { Format, Message, Part, ToolCallPart } from "@windrow/messages";
import { blocksOf, contentOf } from "../core/blocks.js";
import { fieldsOf, parseFields, type Fields } from "../core/fields.js";
import { blocksIn, isCallBlock, RAW_ITEM, read } from "./read.js";

const callsIn = (parts: Part[]): ToolCallPart[] =>
  parts.filter((part) => part.type === "tool-call");

function toolCallOf({ id, name, input }: ToolCallPart): ToolCall {
  return { type: "tool_call", id, name, args: parseFields(input) ?? { input } };
}

/** LangChain takes OpenAI's content as it is, and that format knows how to fit any message to it. */
function write(messages: readonly Message[]): BaseMessage[] {
  const results = messages.flatMap(({ parts }) =>
    parts.filter((part) => part.type === "tool-result"),
  );
  const failed = new Set(results.filter(({ isError }) => isError).map(({ id }) => id));
  return openaiChat.write(messages).map((wire) => {
    const content = (wire.content ?? "") as MessageContent;
    switch (wire.role) {
      case "user":
        return new HumanMessage({ content });
      case "assistant": {
        const tool_calls = callsIn(openaiChat.read(wire).parts).map(toolCallOf);
        return new AIMessage({ content, tool_calls });
      }
      case "tool": {
        const { tool_call_id } = wire;
        const status = failed.has(tool_call_id) && ({ status: "error" } as const);
        return new ToolMessage({ content, tool_call_id, ...status });
      }
      default:
        return new SystemMessage({ content });
    }
  });
}

/** The blocks that repeat a message's calls, with the calls' new inputs. */
function callBlocks(message: BaseMessage, calls: ToolCall[]): Fields[] {
  let position = 0;
  return blocksIn(message)
    .filter(isCallBlock)
    .map((block) => {
      if (block.type === "functionCall") {
        const args = calls[position++]?.args;
        return { ...block, functionCall: { ...fieldsOf(block.functionCall), args } };
      }
      const args = calls.find(({ id }) => id === block.id)?.args;
      if (args && block.type === "tool_use") return { ...block, input: args };
      return args && block.type === "tool_call" ? { ...block, args } : block;
    });
}

/** OpenAI's Responses API is sent the reply's raw items in place of its content, so they change too. */
function editOutput(output: unknown[], parts: Part[]): unknown[] {
  const texts = parts.filter((part) => part.type === "text");
  const editBlock = (block: Fields): Fields =>
    block.type === "output_text" ? { ...block, text: texts.shift()?.text ?? "" } : block;
  return output.map(fieldsOf).map((item) => {
    const call = callsIn(parts).find(({ id }) => id === item.call_id);
    if (call && item.type === "function_call") return { ...item, arguments: call.input };
    if (call && item.type === "custom_tool_call") return { ...item, ...toolCallOf(call).args };
    if (item.type !== "message" || !Array.isArray(item.content)) return item;
    return { ...item, content: item.content.map(fieldsOf).map(editBlock) };
  });
}

function editCalls(message: AIMessage, parts: Part[]): Fields & { tool_calls: ToolCall[] } {
  const calls = callsIn(parts);
  const { additional_kwargs: extra, response_metadata: metadata } = message;
  const rawCalls = extra.tool_calls?.map((raw) => {
    const input = calls.find(({ id }) => id === raw.id)?.input;
    return input === undefined ? raw : { ...raw, function: { ...raw.function, arguments: input } };
  });
  const { output } = fieldsOf(metadata);
  return {
    tool_calls: (message.tool_calls ?? []).flatMap((given, index) => {
      const call = calls[index];
      return call ? { ...given, args: toolCallOf(call).args } : [];
    }),
    additional_kwargs: { ...extra, ...(rawCalls && { tool_calls: rawCalls }) },
    response_metadata: {
      ...metadata,
      ...(Array.isArray(output) && { output: editOutput(output, parts) }),
    },
  };
}

function replace(message: BaseMessage, { parts }: Message): BaseMessage {
  const result = parts.find((part) => part.type === "tool-result");
  const calls = AIMessage.isInstance(message) ? editCalls(message, parts) : undefined;
  const blocks = [
    ...blocksOf(
      parts.filter((part) => part.type !== "opaque" || part.format !== RAW_ITEM),
      "text",
    ),
    ...(calls ? callBlocks(message, calls.tool_calls) : []),
  ];
  const plain = typeof message.content === "string" ? (blocks[0]?.text ?? "") : blocks;
  const content = result ? contentOf(result, "text") : plain;
  // Built anew, since a message is serialised from the fields that its constructor was given.
  const fields = Object.entries(message).filter(([name]) => !/^(?:lc_|type$)/.test(name));
  const Class = (calls ? AIMessage : message.constructor) as new (fields: Fields) => BaseMessage;
  return new Class({ ...Object.fromEntries(fields), ...calls, content });
}

/** LangChain's own message classes, for `compact` and `createCompactor`. */
export const langchain: Format<BaseMessage> = {
  name: "langchain",
  read,
  write,
  replace,
  check: (messages) => checkPairing(messages.map(read)),
};
