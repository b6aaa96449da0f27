import * as z from "zod";
import { Chat, type Content } from "../chat.js";
import { encode, fieldsOf, listFields, numberOf, stringOf } from "../reading.js";
import type { Entry, Fields, LogReader, Reading } from "../reading.js";
import { splitSteps } from "./steps.js";

const BOOKKEEPING = new Set(
  "step-start step-finish snapshot patch agent retry compaction subtask".split(" "),
);

const message = z.object({
  info: z.looseObject({ role: z.enum(["user", "assistant"]) }),
  parts: z.array(z.looseObject({ type: z.string() })),
});
const toolPart = z.object({
  callID: z.string(),
  tool: z.string(),
  state: z.looseObject({ status: z.string() }),
});
type Part = z.infer<typeof message>["parts"][number];

/** What `opencode export` writes in version 1, and what its server gives for a session's messages. */
export const opencode: LogReader = {
  lists: ["messages"],
  matches: (records) =>
    records.some(({ info, parts }) => fieldsOf(info).role && Array.isArray(parts)),

  read(entries, reading, document) {
    const chat = new Chat(reading);
    const { messageID: firstUndone } = fieldsOf(fieldsOf(document.info).revert);
    for (const [position, entry] of entries.entries()) {
      const { info, parts } = reading.parse(message, entry);
      if (firstUndone && info.id === firstUndone) {
        reading.leaveOut("messages that the user took back", entries.length - position);
        break;
      }
      const sent = parts.filter(({ ignored }) => !ignored);
      if (info.role === "user") {
        chat.user(toContent(sent.filter(({ synthetic }) => !synthetic)));
        chat.harness(toContent(sent.filter(({ synthetic }) => synthetic)));
      } else if (info.summary === true) {
        chat.harness(toContent(sent));
      } else {
        for (const step of splitSteps(sent)) addStep(chat, step, entry, reading);
      }
    }
    return chat.conversation();
  },
};

function addStep(chat: Chat, parts: Part[], entry: Entry, reading: Reading): void {
  const tools = parts
    .filter(({ type }) => type === "tool")
    .map((part) => reading.parse(toolPart, entry, part));
  chat.reply(
    toContent(parts.filter(({ type }) => type !== "tool")),
    tools.map(({ callID: id, tool: name, state }) => ({ id, name, input: state.input })),
  );
  for (const { callID, state } of tools) {
    const { status, output, error, attachments, metadata } = state;
    if (status !== "completed" && status !== "error") continue;
    const text = { type: "text", text: encode(output ?? error) };
    const outcome = { isError: status === "error", exitCode: numberOf(fieldsOf(metadata).exit) };
    chat.result(callID, [text, ...listFields(attachments).map(toFilePart)], outcome);
  }
}

function toContent(parts: Part[]): Content {
  return parts
    .filter(({ type }) => !BOOKKEEPING.has(type))
    .map((part) => (part.type === "file" ? toFilePart(part) : part));
}

/** opencode adds the text of an attached file as a part of its own, so here it is only named. */
function toFilePart({ mime, url, filename }: Fields): Part {
  return stringOf(mime).startsWith("image/") && stringOf(url).startsWith("data:")
    ? { type: "image", url }
    : { type: "text", text: `[attached: ${stringOf(filename ?? mime)}]` };
}
