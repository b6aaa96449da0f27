import * as z from "zod";
import { Chat, functionCall, type Call, type Content } from "../chat.js";
import { encode, fieldsOf, flattenEntry, isFields, stringOf } from "../reading.js";
import type { Fields, LogReader } from "../reading.js";

/** A message's class or type, as in `AIMessageChunk` or `ai`. */
const TYPE = /^(human|ai|system|tool|function|chat|generic|remove)(?:message(?:chunk)?)?$/;

/** Content blocks that repeat what `tool_calls` holds. */
const CALL_BLOCKS =
  /^(?:tool_use|tool_call|tool_call_chunk|function_call|functionCall|invalid_tool_call)$/;

const call = z
  .object({ id: z.string().nullish(), name: z.string().nullish(), args: z.unknown().optional() })
  .transform(({ id, name, args }): Call => ({ id, name: name ?? "unnamed", input: args }));
const message = z.object({
  content: z.union([z.string(), z.array(z.unknown())], "expected text or parts").nullish(),
  tool_calls: z.array(z.union([functionCall, call])).nullish(),
  invalid_tool_calls: z.array(call).nullish(),
  tool_call_id: z.string().nullish(),
  status: z.string().nullish(),
  additional_kwargs: z
    .object({
      tool_calls: z.array(functionCall).nullish().catch(undefined),
      function_call: z.object({ name: z.string(), arguments: z.string() }).nullish(),
      reasoning_content: z.unknown().optional(),
      lc_source: z.unknown().optional(),
    })
    .nullish(),
});

/** LangChain's messages from JavaScript or Python: dumped, stored, or as LangGraph serves them. */
export const langchain: LogReader = {
  lists: ["messages"],
  // A thread's state, a checkpoint, and a traced run.
  unpack({ values, channel_values, inputs, outputs }) {
    const holder = [values, channel_values, outputs, inputs].find((at) => fieldsOf(at).messages);
    const { messages } = fieldsOf(holder);
    return Array.isArray(messages) ? [{ messages }] : undefined;
  },
  matches: (records) =>
    records.some((record) => {
      const { type, fields } = unwrap(record);
      return (type === "human" || type === "ai") && fields.content !== undefined;
    }),

  read(entries, reading) {
    const chat = new Chat(reading);
    for (const entry of entries.flatMap(flattenEntry)) {
      const { type, fields } = unwrap(fieldsOf(entry.value));
      const parsed = reading.parse(message, entry, fields);
      const content = toContent(parsed.content);
      const extra = parsed.additional_kwargs;
      if (type === "system" || type === "developer") {
        chat.system(content);
      } else if (type === "human" || type === "user") {
        chat[extra?.lc_source === "summarization" ? "harness" : "user"](content);
      } else if (type === "ai" || type === "assistant") {
        const calls = [...(parsed.tool_calls ?? []), ...(parsed.invalid_tool_calls ?? [])];
        const { name, arguments: input } = extra?.function_call ?? {};
        chat.reasoning(extra?.reasoning_content);
        chat.reply(
          content,
          calls[0] ? calls : (extra?.tool_calls ?? (name ? [{ name, input }] : [])),
        );
      } else if (type === "tool" || type === "function") {
        chat.result(parsed.tool_call_id, content, { isError: parsed.status === "error" });
      } else if (type !== "remove") {
        reading.unknown("record", type);
      }
    }
    return chat.conversation();
  },
};

function unwrap(record: Fields): { type: string; fields: Fields } {
  const { lc, id, kwargs, data } = record;
  const fields = lc ? fieldsOf(kwargs) : isFields(data) ? data : record;
  const name: unknown = lc && Array.isArray(id) ? id.at(-1) : record.type;
  const type = TYPE.exec(stringOf(name).toLowerCase())?.[1];
  const hasOwnRole = type === undefined || type === "chat" || type === "generic";
  return { type: hasOwnRole ? stringOf(fields.role ?? name) : type, fields };
}

function toContent(content: string | unknown[] | null | undefined): Content {
  if (!Array.isArray(content)) return content;
  return content.flatMap((block) => {
    const { type, json } = fieldsOf(block);
    if (typeof type !== "string" || type === "json") {
      return { type: "text", text: encode(json ?? fieldsOf(block).text ?? block) };
    }
    return CALL_BLOCKS.test(type) ? [] : { ...fieldsOf(block), type };
  });
}
