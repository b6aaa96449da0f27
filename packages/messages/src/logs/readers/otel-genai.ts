import * as z from "zod";
import { Chat, type Content } from "../chat.js";
import { decode, encode, fieldsOf, listFields, stringOf } from "../reading.js";
import type { Fields, LogReader } from "../reading.js";

const INPUT = "gen_ai.input.messages";

const parts = z.array(z.looseObject({ type: z.string() }));
const message = z.object({ role: z.string(), parts });
const id = z.string().nullish();
const call = z.object({ id, name: z.string(), arguments: z.unknown().optional() });
const response = z.looseObject({ id });

/** OpenTelemetry's GenAI messages: bare, in a span's attributes, or in a file of OTLP JSON. */
export const otelGenai: LogReader = {
  lists: ["messages"],
  unpack(value) {
    const exported = listFields(value.resourceSpans)
      .flatMap(({ scopeSpans }) => listFields(scopeSpans))
      .flatMap(({ spans }) => listFields(spans));
    const requests = [value, ...exported].flatMap((span) => {
      const { attributes = span } = span;
      const named = Array.isArray(attributes) ? fromPairs(attributes) : fieldsOf(attributes);
      const list = (name: string): Fields[] => listFields(decode(named[name]));
      if (list(INPUT).length === 0) return [];
      const system = { role: "system", parts: list("gen_ai.system_instructions") };
      const messages = [system, ...list(INPUT), ...list("gen_ai.output.messages").slice(0, 1)];
      return { title: span.name, messages, tools: list("gen_ai.tool.definitions") };
    });
    return requests.length > 0 || value.resourceSpans || value.traceId ? requests : undefined;
  },
  matches: (records) =>
    records.some(
      ({ role, parts }) =>
        role &&
        listFields(parts).some(
          ({ type, content }) =>
            type === "tool_call_response" || (type === "text" && typeof content === "string"),
        ),
    ),

  read(entries, reading, document) {
    const chat = new Chat(reading);
    for (const entry of entries) {
      const { role, parts } = reading.parse(message, entry);
      const calls = parts
        .filter(({ type }) => type === "tool_call")
        .map((part) => reading.parse(call, entry, part))
        .map(({ id, name, arguments: input }) => ({ id, name, input }));
      const said = toContent(parts.filter(({ type }) => !/^tool_call(?:_response)?$/.test(type)));

      if (role === "assistant" || role === "model") chat.reply(said, calls);
      for (const part of parts.filter(({ type }) => type === "tool_call_response")) {
        // The conventions' own examples, and Pydantic AI, say `result`.
        chat.result(reading.parse(response, entry, part).id, encode(part.response ?? part.result));
      }
      if (role === "system" || role === "developer") chat.system(said);
      else if (role === "user") chat.user(said);
      else if (role !== "assistant" && role !== "model") chat.harness(said);
    }
    return chat.conversation(document.tools);
  },
};

function toContent(source: z.infer<typeof parts>): Content {
  return source.map((part) => {
    const { type, content, uri, mime_type, modality } = part;
    if (type === "text") return { type, text: encode(content) };
    if (type === "blob") return { type, mime_type, data: content };
    return modality === "image" && /^https?:/.test(stringOf(uri))
      ? { type: "image", url: uri }
      : part;
  });
}

/** OTLP writes an object as a list of keys and values, and names the type of each value. */
function fromPairs(pairs: unknown): Fields {
  return Object.fromEntries(
    listFields(pairs).map(({ key, value }) => [stringOf(key), fromTyped(value)]),
  );
}

function fromTyped(value: unknown): unknown {
  const { arrayValue, kvlistValue, intValue, stringValue, doubleValue, boolValue } =
    fieldsOf(value);
  if (arrayValue) return listFields(fieldsOf(arrayValue).values).map(fromTyped);
  if (kvlistValue) return fromPairs(fieldsOf(kvlistValue).values);
  return stringValue ?? doubleValue ?? boolValue ?? decode(intValue);
}
