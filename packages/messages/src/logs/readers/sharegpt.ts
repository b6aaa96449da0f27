import * as z from "zod";
import { Chat, type Call } from "../chat.js";
import { decode, encode, fieldsOf, stringOf, type LogReader } from "../reading.js";

/** The names that data sets give to each speaker. */
const SPEAKERS = new Map(
  Object.entries({
    system: "system",
    user: "human user",
    assistant: "gpt assistant chatgpt model bard bing",
    call: "function_call function-call tool_call",
    result: "observation tool function function_response function-response tool_response",
  }).flatMap(([speaker, names]) => names.split(" ").map((name) => [name, speaker])),
);

const turn = z.object({ from: z.string(), value: z.unknown() });

const findSpeaker = (from: unknown): string | undefined =>
  SPEAKERS.get(stringOf(from).toLowerCase());

/** ShareGPT, with the calls of LLaMA-Factory's data sets and of Hermes's. */
export const sharegpt: LogReader = {
  lists: ["conversations", "conversation", "items"],
  matches: (records) => records.some(({ from, value }) => findSpeaker(from) && value !== undefined),

  read(entries, reading, document) {
    const chat = new Chat(reading);
    chat.system(stringOf(document.system));
    for (const entry of entries) {
      const { from, value } = reading.parse(turn, entry);
      const text = encode(value);
      const speaker = findSpeaker(from);
      if (speaker === "system" || speaker === "user") {
        chat[speaker](text);
      } else if (speaker === "result") {
        const { inside, outside } = splitTagged(text, "tool_response");
        for (const output of inside.length > 0 ? inside : [text]) chat.result(undefined, output);
        if (inside.length > 0) chat.harness(outside);
      } else if (speaker) {
        const { inside, outside } = splitTagged(text, "tool_call");
        const isBare = speaker === "call" && inside.length === 0;
        const calls = readCalls(isBare ? [text] : inside);
        if (calls) chat.reply(isBare ? null : outside, calls);
        else chat.reply(text);
      } else {
        reading.unknown("record", from);
      }
    }
    return chat.conversation(decode(document.tools));
  },
};

/** None unless all are well formed, so that a broken call stays in the reply as text. */
function readCalls(texts: string[]): Call[] | undefined {
  const calls = texts.flatMap(decode).map((call) => {
    const { name, arguments: input } = fieldsOf(call);
    return { name: stringOf(name), input };
  });
  return calls.length > 0 && calls.every(({ name }) => name) ? calls : undefined;
}

function splitTagged(text: string, tag: string): { inside: string[]; outside: string } {
  const [outside = "", ...pieces] = text.split(`<${tag}>`);
  const halves = pieces.map((piece) => piece.split(`</${tag}>`));
  return {
    inside: halves.map(([inside = ""]) => inside.trim()),
    outside: [outside, ...halves.flatMap((half) => half.slice(1))].join("").trim(),
  };
}
