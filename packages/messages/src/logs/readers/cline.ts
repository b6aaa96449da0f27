import * as z from "zod";
import { harness } from "../marks.js";
import { decode, encode, fieldsOf, listFields, stringOf } from "../reading.js";
import type { Fields, LogReader } from "../reading.js";
import { blocks, Turns } from "../turns.js";
import { isExtensionHistory, sortBlocks } from "./cline-extension.js";

const message = z.object({
  role: z.enum(["user", "assistant"]),
  content: blocks,
  metadata: z.unknown().optional(),
});

const TYPED = /^<user_input\b[^<>]{0,200}>([^]*)<\/user_input>$/;
const MODE_NOTICE = /<mode_notice>[^<]{0,400}<\/mode_notice>/;
/** The kinds of user message that Cline writes itself. */
const OWN_KINDS = /compaction|_notice$|_reminder$/;
/** Prompts of Cline's own that it wraps as if the user had typed them. */
const OWN_PROMPTS = /^(?:\[TASK RESUMPTION\]|The user approved switching to act mode\.)/;

/** Cline's `*.messages.json`, and its editor extension's `api_conversation_history.json`. */
export const cline: LogReader = {
  lists: ["messages"],
  matches(records, { version, agent, sessionId, messages }) {
    const hasRecords = ({ content }: Fields): boolean =>
      listFields(content).some((block) => isRecords(block.content));
    if (version && agent && sessionId) return records.some(({ role }) => role === "user");
    // A request that the extension sent is a request like any other, and is left as it is.
    return records.some(hasRecords) || (!messages && isExtensionHistory(records));
  },

  read(entries, reading, document) {
    const turns = new Turns(reading);
    const isExtension = isExtensionHistory(entries.map(({ value }) => fieldsOf(value)));
    let calls: Fields[] = [];
    for (const entry of entries) {
      const { role, content: source, metadata } = reading.parse(message, entry);
      const content = source.map(toApiBlock);
      if (role === "assistant") turns.reply(turns.withoutUnsignedThinking(content), entry);
      else if (isExtension) turns.user(sortBlocks(content, calls), entry);
      else turns.user(markAuthors(content, fieldsOf(metadata)), entry);
      calls = content.filter(({ type }) => type === "tool_use");
    }
    return turns.conversation(document.system_prompt);
  },
};

function markAuthors(content: Fields[], { kind, displayRole = "user" }: Fields): Fields[] {
  const isOwn = OWN_KINDS.test(stringOf(kind)) || displayRole !== "user";
  return content.flatMap((block): Fields[] => {
    if (typeof block.text !== "string") return [block];
    const [notice = ""] = MODE_NOTICE.exec(block.text) ?? [];
    const rest = block.text.replace(notice, "").trim();
    const text = TYPED.exec(rest)?.[1]?.trim() ?? rest;
    const said = text && (isOwn || OWN_PROMPTS.test(text)) ? harness(text) : text;
    return [notice && harness(notice), said].filter(Boolean).map(textBlock);
  });
}

/** Its built-in tools take lists, and give one record for each file or command. */
function isRecords(content: unknown): content is Fields[] {
  const records = listFields(content);
  return records.length > 0 && records.every((record) => "query" in record && "success" in record);
}

function toApiBlock(block: Fields): Fields {
  const { type, data, mediaType, path, content } = block;
  if (type === "image" && typeof data === "string") {
    return { type, source: { type: "base64", media_type: mediaType, data } };
  }
  if (type === "file") return textBlock(harness(`File ${stringOf(path)}:\n${encode(content)}`));
  if (type === "tool_use" && fieldsOf(block.input) !== block.input) {
    return { ...block, input: block.input == null ? {} : { input: block.input } };
  }
  if (type !== "tool_result") return block;

  const records = decode(content);
  if (!isRecords(records)) return { ...block, content: toBlocks(content) };
  const isError = block.is_error === true || records.every(({ success }) => success === false);
  const parts = records.flatMap(({ query, result, error }) => [
    ...(records.length > 1 ? [textBlock(`${encode(query)}:`)] : []),
    ...(error ? [textBlock(`Error: ${encode(error)}`)] : []),
    ...toBlocks(result),
  ]);
  return { ...block, content: parts, is_error: isError || undefined };
}

function toBlocks(value: unknown): Fields[] {
  const parts = listFields(value);
  const isBlocks =
    parts.length > 0 && parts.every(({ type }) => /^(?:text|image|file)$/.test(stringOf(type)));
  return isBlocks ? parts.map(toApiBlock) : [textBlock(encode(value))];
}

function textBlock(text: string): Fields {
  return { type: "text", text };
}
