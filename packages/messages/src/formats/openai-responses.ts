import { joinBlocks, loneText, readContent, splitBlocks, textOf, writeBlocks } from "../content.js";
import { defineFormat, flag } from "../define-format.js";
import { boolean, each, fail, oneOf, string, type Fields } from "../fields.js";
import type { Problem } from "../format.js";
import { isCommonMedia } from "../media.js";
import type { Message, Part, ReasoningPart, Role } from "../message.js";
import { leftover } from "../native.js";
import { isAnswer } from "../pairing.js";
import { isItemReference, LAYOUTS } from "../request.js";
import { NAME, note, notesOf, opaque, readBlock, writeBlock } from "./openai-responses-content.js";
import { answer, readToolItem, writeCall, writeOutput } from "./openai-responses-tools.js";
import type { OpenAIResponsesItem, OpenAIResponsesWritten } from "./types.js";

const ROLES: Record<string, Role> = {
  system: "system",
  developer: "system",
  user: "user",
  assistant: "assistant",
};

function read(item: Fields): Message {
  const isReference = item.role === undefined && typeof item.id === "string";
  const kind = string(item.type ?? (isReference ? "item_reference" : "message"), "type");
  if (kind === "message") return readMessage(item);
  const part = readToolItem(item, kind) ?? readItem(item, kind);
  const isOutput = kind.endsWith("_output") && item.execution !== "server";
  if (isOutput || isAnswer(part)) return { role: "tool", parts: [part] };
  return { role: item.role === "developer" ? "system" : "assistant", parts: [part] };
}

function readMessage(wire: Fields): Message {
  const role = oneOf(wire.role, "role", ROLES);
  if (wire.tool_calls != null) fail("tool_calls", "belongs to another API");
  const parts = readContent(wire.content, "content", readBlock);
  const item = leftover(wire, "content", wire.role === "developer" ? "content" : "role");
  const [first] = parts;
  if (role === "assistant" && item && first?.type === "text")
    note(first, { ...notesOf(first), item });
  return note({ role, parts }, { item, list: Array.isArray(wire.content) });
}

function readItem(item: Fields, kind: string): Part {
  switch (kind) {
    case "reasoning":
      return readReasoning(item);
    case "mcp_call": {
      const part: Part = {
        type: "tool",
        name: string(item.name, "name"),
        input: string(item.arguments, "arguments"),
        output: string(item.output ?? "", "output"),
        ...(item.error != null && { isError: true }),
      };
      const rest = leftover(item, "name", "arguments", "output");
      return note(part, { rest, absent: item.output == null });
    }
    case "mcp_approval_request":
      return note({ type: "approval", id: string(item.id, "id") }, { rest: item });
    case "mcp_approval_response": {
      const id = string(item.approval_request_id, "approval_request_id");
      return note(
        { type: "approval", id, approved: boolean(item.approve, "approve") },
        { rest: item },
      );
    }
    default:
      return opaque(item, item.call_id);
  }
}

/** OpenAI's models give a summary; open-weight ones give the reasoning itself, in `content`. */
function readReasoning(item: Fields): ReasoningPart {
  const isFilled = (key: string): boolean => Array.isArray(item[key]) && item[key].length > 0;
  const field = ["content", "summary"].find(isFilled);
  const { body, layout } = joinBlocks(field ? each(item[field], field, readBlock) : []);
  const part: ReasoningPart = { type: "reasoning", text: body.output, issuer: "openai" };
  if (item.encrypted_content != null) {
    part.signature = string(item.encrypted_content, "encrypted_content");
  }
  // With a block of an unknown kind, the list is kept whole.
  if (!field || body.attachments) return note(part, { rest: leftover(item, "encrypted_content") });
  return note(part, { field, layout, rest: leftover(item, "encrypted_content", field) });
}

/** Each part is an item of its own, except that a run of content is one message. */
function write(message: Message, isOwn: boolean): unknown[] {
  const items: unknown[] = [];
  let run: Part[] = [];
  const endRun = (): void => {
    if (run.length > 0) items.push(writeMessage(message, run, isOwn));
    run = [];
  };
  for (const part of message.parts) {
    const isBlock =
      part.type === "opaque" && (isOwn ? notesOf(message).list : isContent(part.value));
    if (part.type === "text" || part.type === "media" || isBlock) {
      if (notesOf(part).item) endRun();
      run.push(part);
    } else {
      endRun();
      items.push(...writeBlocks([part], writeItem));
    }
  }
  endRun();
  return message.parts.length > 0 ? items : [writeMessage(message, [], isOwn)];
}

function isContent(value: unknown): boolean {
  return /^(input|output)_/.test(String((value as Fields | null)?.type));
}

function writeMessage(message: Message, parts: Part[], isOwn: boolean): Fields {
  const { role } = message;
  const { item = notesOf(parts[0]).item, list } = notesOf(message);
  const isAssistant = role === "assistant";
  const isPlain = parts.every((part) => part.type === "text" && !notesOf(part).kind);
  let text: string | undefined;
  // Blocks from the assistant are taken only in an output message, which has an id.
  if (!list && isPlain) text = isAssistant || isOwn ? textOf(parts) : loneText(parts, NAME);
  const textType = isAssistant ? "output_text" : "input_text";
  return {
    role,
    ...item,
    content: text ?? writeBlocks(parts, (part) => writeBlock(part, textType)),
  };
}

function writeItem(part: Part): unknown {
  const { rest, field, layout, absent } = notesOf(part);
  switch (part.type) {
    case "tool-call":
      return writeCall(part);
    case "tool-result":
      return writeOutput(part);
    case "tool": {
      const output = !(absent && part.output === "") && { output: part.output };
      return { ...rest, name: part.name, arguments: part.input, ...output };
    }
    case "reasoning": {
      const item: Fields = { ...rest };
      if (part.signature !== undefined) item.encrypted_content = part.signature;
      if (field) {
        item[field] = writeBlocks(splitBlocks({ output: part.text }, layout), (p) => writeBlock(p));
      }
      return item;
    }
    case "approval":
      return part.approved === undefined ? rest : { ...rest, approve: part.approved };
    default:
      return writeBlock(part);
  }
}

/** Reasoning items that are not followed by what the model went on to say or call. */
function loneReasoning(messages: Message[], items: readonly OpenAIResponsesItem[]): Problem[] {
  const isLone = new Array<boolean>(items.length);
  let isFollowed = false;
  for (let index = items.length - 1; index >= 0; index--) {
    if (items[index]?.type === "reasoning") isLone[index] = !isFollowed;
    else isFollowed = messages[index]?.role === "assistant";
  }
  const detail = "A reasoning item lacks the item that followed it.";
  // The API can tell only by the item's id.
  return flag(items, "lone-reasoning", detail, ({ id }, index) => !!id && !!isLone[index]);
}

/** OpenAI's Responses API. Each item of `input` or `output` is one message. */
export const openaiResponses = /* @__PURE__ */ defineFormat<
  OpenAIResponsesItem,
  OpenAIResponsesWritten
>({
  name: NAME,
  family: "openai",
  results: "anywhere",
  system: "anywhere",
  mediaInResults: true,
  request: LAYOUTS["openai-responses"],
  read,
  write,
  answer,
  accepts: (part, role) => part.type === "media" && role === "user" && isCommonMedia(part),
  check(pairing, messages, items) {
    // A reference may stand for the call that a later output answers.
    const reference = items.findIndex(isItemReference);
    const isCertain = ({ code, index }: Problem): boolean =>
      reference < 0 || index < reference || !code.startsWith("orphan-");
    return [...pairing.filter(isCertain), ...loneReasoning(messages, items)];
  },
});
