import * as z from "zod";
import { gemini } from "../../index.js";
import { fieldsOf, stringOf, isFields, pick } from "../reading.js";
import type { Entry, Fields, LogReader, Reading } from "../reading.js";
import { Timeline } from "../timeline.js";

/** Shown to the user, and never sent to the model. */
const NOTICES = new Set(["info", "warning", "error"]);

/** Gemini 3 wants a signature on each step's first call. The log has none; the API takes this. */
const STAND_IN_SIGNATURE = "skip_thought_signature_validator";

const parts = z.preprocess(
  (value) => [value ?? []].flat().map((part) => (typeof part === "string" ? { text: part } : part)),
  z.array(z.looseObject({})),
);
const toolCall = z.looseObject({ id: z.string(), name: z.string(), result: parts.default([]) });
const message = z.object({
  content: parts.default([]),
  thoughts: z.array(z.object({ subject: z.string(), description: z.string() }).partial()).nullish(),
  toolCalls: z.array(toolCall).nullish(),
});
const anyRecord = z.looseObject({});

export const geminiCli: LogReader = {
  lists: ["messages"],
  matches: (records, document) =>
    [document, ...records].some(({ type, projectHash }) => type === "gemini" || projectHash),

  read(entries, reading) {
    const timeline = new Timeline<Fields>();
    let answered = new Set<unknown>();

    for (const entry of replay(entries, reading)) {
      const { type } = fieldsOf(entry.value);
      if (type !== "user" && type !== "gemini") {
        if (!NOTICES.has(stringOf(type))) reading.unknown("record", type);
        continue;
      }
      const { content, thoughts, toolCalls } = reading.parse(message, entry);
      const said = content.filter((part) => part.text !== "");
      const results = (toolCalls ?? []).flatMap(({ result }) => result);
      reading.read(gemini, { parts: [...said, ...results] }, entry);

      if (type === "user") {
        // Newer versions record each result twice: with its call, and here.
        for (const part of said.filter((part) => part.functionResponse)) {
          const { id } = fieldsOf(part.functionResponse);
          if (!answered.has(id)) timeline.addResult(stringOf(id), part);
        }
        const rest = said.filter((part) => !part.functionResponse);
        if (rest.length > 0) timeline.add({ role: "user", parts: rest });
        continue;
      }

      const inContent = new Set(said.map((part) => fieldsOf(part.functionCall).id));
      const reply: Fields[] = [
        ...(said.some((part) => part.thought) ? [] : (thoughts ?? [])).map((thought) => ({
          text: [thought.subject, thought.description].filter(Boolean).join("\n"),
          thought: true,
        })),
        ...said,
        ...(toolCalls ?? [])
          .filter(({ id }) => !inContent.has(id))
          .map((call) => ({ functionCall: pick(call, ["id", "name", "args"]) })),
      ];
      if (reply.length === 0) continue;
      const noteCall = timeline.add({ role: "model", parts: reply });
      const calls = reply.filter((part) => part.functionCall);
      for (const part of calls) noteCall(stringOf(fieldsOf(part.functionCall).id));
      if (calls[0]) calls[0].thoughtSignature ??= STAND_IN_SIGNATURE;

      answered = new Set();
      for (const call of toolCalls ?? []) {
        for (const part of resultOf(call)) {
          timeline.addResult(call.id, part);
          answered.add(call.id);
        }
      }
    }
    return { format: gemini, messages: timeline.messages((parts) => [{ role: "user", parts }]) };
  },
};

function resultOf({ id, name, result, status, resultDisplay }: z.infer<typeof toolCall>): Fields[] {
  if (result.some((part) => part.functionResponse)) return result;
  const failed = status === "error" || status === "cancelled";
  if (result.length === 0 && !failed) return [];
  const text = result
    .flatMap((part) => (typeof part.text === "string" ? part.text : []))
    .join("\n");
  const response = failed ? { error: text || resultDisplay || status } : { output: text };
  return [{ functionResponse: { id, name, response } }, ...result.filter((part) => !part.text)];
}

/** In JSON Lines a message is written again whenever it changes, and other lines edit the list. */
function replay(entries: Entry[], reading: Reading): Entry[] {
  const order: unknown[] = [];
  const latest = new Map<unknown, Entry>();
  const put = (entry: Entry): void => {
    const key = fieldsOf(entry.value).id ?? entry;
    if (!latest.has(key)) order.push(key);
    latest.set(key, entry);
  };

  for (const entry of entries) {
    const record = reading.parse(anyRecord, entry);
    if (record.$rewindTo !== undefined) {
      const start = latest.has(record.$rewindTo) ? order.lastIndexOf(record.$rewindTo) : 0;
      const gone = order.splice(start);
      for (const key of gone) latest.delete(key);
      reading.leaveOut("messages that the user took back", gone.length);
    } else if (isFields(record.$set) || (record.sessionId && !record.type)) {
      // A new list follows the agent's own compaction; what was recorded before it stands.
      for (const value of [fieldsOf(record.$set ?? record).messages ?? []].flat()) {
        if (!latest.has(fieldsOf(value).id)) put({ ...entry, value });
      }
    } else if (record.$patch) {
      reading.leaveOut("later edits to recorded messages");
    } else {
      put(entry);
    }
  }
  return [...latest.values()];
}
