import * as z from "zod";
import { Chat } from "../chat.js";
import { encode, fieldsOf, listFields, numberOf, stringOf } from "../reading.js";
import type { Entry, Fields, LogReader, Reading } from "../reading.js";

const BOOKKEEPING = /^(?:idle|\w{1,20}-switched)$/;

const said = z.object({ text: z.string() });
const reply = z.object({ content: z.array(z.looseObject({ type: z.string() })) });
const toolPart = z.object({
  id: z.string(),
  name: z.string(),
  state: z.looseObject({ status: z.string() }),
});

/** The export of opencode 2, in which a message has a type and no longer a role and parts. */
export const opencode2: LogReader = {
  lists: ["messages"],
  matches: (records) =>
    records.some(
      ({ id, type, time }) =>
        stringOf(id).startsWith("msg_") &&
        (type === "user" || type === "assistant") &&
        "created" in fieldsOf(time),
    ),

  read(entries, reading, document) {
    const chat = new Chat(reading);
    const { messageID: firstUndone } = fieldsOf(fieldsOf(document.info).revert);
    for (const [position, entry] of entries.entries()) {
      const { id, type, files, status, summary, command, output, exit } = fieldsOf(entry.value);
      if (firstUndone && id === firstUndone) {
        reading.leaveOut("messages that the user took back", entries.length - position);
        break;
      }
      if (type === "user") {
        const { text } = reading.parse(said, entry);
        chat.user([{ type: "text", text }, ...listFields(files).map(toPart)]);
      } else if (type === "assistant") {
        addStep(chat, entry, reading);
      } else if (type === "synthetic" || type === "system" || type === "skill") {
        chat.harness(reading.parse(said, entry).text);
      } else if (type === "shell") {
        const printed = encode(fieldsOf(output).output ?? output);
        chat.harness(`The user ran: ${encode(command)}\n${printed}`, { exitCode: numberOf(exit) });
      } else if (type === "compaction") {
        if (status !== "running") chat.harness(stringOf(summary));
      } else if (!BOOKKEEPING.test(stringOf(type))) {
        reading.unknown("record", type);
      }
    }
    return chat.conversation();
  },
};

function addStep(chat: Chat, entry: Entry, reading: Reading): void {
  const { content } = reading.parse(reply, entry);
  const tools = content
    .filter(({ type }) => type === "tool")
    .map((part) => reading.parse(toolPart, entry, part))
    .filter(({ state }) => state.status !== "streaming");
  chat.reply(
    content.filter(({ type }) => type !== "tool"),
    tools.map(({ id, name, state }) => ({ id, name, input: state.input })),
  );
  for (const { id, state } of tools) {
    const { status, error, metadata } = state;
    if (status !== "completed" && status !== "error") continue;
    const reason = error ? [{ text: encode(fieldsOf(error).message ?? error) }] : [];
    const outcome = { isError: status === "error", exitCode: numberOf(fieldsOf(metadata).exit) };
    chat.result(id, [...listFields(state.content), ...reason].map(toPart), outcome);
  }
}

/** Text, or a file. An image whose bytes are in the log is kept, and any other file is named. */
function toPart({ text, mime, uri, data, name }: Fields): Fields & { type: string } {
  if (typeof text === "string") return { type: "text", text };
  const url = typeof data === "string" ? `data:${stringOf(mime)};base64,${data}` : stringOf(uri);
  return url.startsWith("data:image/")
    ? { type: "image", url }
    : { type: "text", text: `[attached: ${stringOf(name ?? mime)}]` };
}
