import * as z from "zod";
import { Chat } from "../chat.js";
import { decode, fieldsOf, isFields, numberOf, stringOf } from "../reading.js";
import type { Fields, LogReader, Reading } from "../reading.js";

/** The fields that hold the text of content which has no `parts`, such as code or a quoted page. */
const TEXT_FIELDS =
  "user_profile user_instructions model_set_context title url text result output_str".split(" ");

const message = z.object({
  author: z.object({ role: z.string() }),
  recipient: z.string().nullish(),
  content: z.looseObject({ content_type: z.string(), parts: z.array(z.unknown()).nullish() }),
});

/** `conversations.json` in ChatGPT's export of a user's data. */
export const chatgpt: LogReader = {
  lists: ["messages"],
  unpack({ mapping, current_node, title }) {
    const nodes = new Map(Object.entries(fieldsOf(mapping)).map(([id, at]) => [id, fieldsOf(at)]));
    if (![...nodes.values()].some((node) => "message" in node)) return undefined;
    const branch = findBranch(nodes, stringOf(current_node));
    const messages = branch.map(({ message }) => message).filter(isFields);
    return [{ title, messages, elsewhere: nodes.size - branch.length }];
  },
  matches: (records) =>
    records.some(({ author, content }) => fieldsOf(author).role && fieldsOf(content).content_type),

  read(entries, reading, document) {
    const chat = new Chat(reading);
    for (const entry of entries) {
      const { author, recipient, content } = reading.parse(message, entry);
      if (content.content_type === "thoughts") chat.reasoning(true);
      if (/^(?:thoughts|reasoning_recap)$/.test(content.content_type)) continue;

      const text = readText(content, reading);
      if (author.role === "tool") {
        chat.result(undefined, text, { isError: content.content_type === "system_error" });
        continue;
      }
      chat.closeCalls();
      if (author.role === "system" || content.content_type.endsWith("_editable_context")) {
        chat.system(text);
      } else if (author.role === "user") {
        chat.user(text);
      } else if (!recipient || recipient === "all") {
        chat.reply(text);
      } else {
        // The API takes no dot in the name of a tool.
        const input = isFields(decode(text)) ? text : { input: text };
        chat.reply(null, [{ name: recipient.replace(/[^\w-]/g, "_"), input }]);
      }
    }
    chat.closeCalls();
    reading.leaveOut("messages on branches that the user left", numberOf(document.elsewhere));
    return chat.conversation();
  },
};

/** Edits and regenerated replies make a tree. The conversation is the path to the current node. */
function findBranch(nodes: Map<string, Fields>, current: string): Fields[] {
  const time = ({ message }: Fields): number => numberOf(fieldsOf(message).create_time);
  const parents = new Set([...nodes.values()].map(({ parent }) => parent));
  const leaves = [...nodes.keys()].filter((id) => !parents.has(id)).sort();
  const newest = leaves.map((id) => nodes.get(id) ?? {}).sort((a, b) => time(b) - time(a))[0];

  const branch = new Set<Fields>();
  let node = nodes.get(current) ?? newest;
  for (; node && !branch.has(node); node = nodes.get(stringOf(node.parent))) branch.add(node);
  return [...branch].reverse();
}

/** An image is a file beside the export, which is named and never opened. */
function readText(content: z.infer<typeof message>["content"], reading: Reading): string {
  const texts = (content.parts ?? TEXT_FIELDS.map((field) => content[field] ?? "")).map((part) => {
    const { text = part, asset_pointer, content_type } = fieldsOf(part);
    if (typeof text === "string") return text;
    if (typeof asset_pointer === "string") return `[attached: ${asset_pointer}]`;
    reading.unknown("part", content_type);
    return "";
  });
  if (!content.parts && !TEXT_FIELDS.some((field) => field in content)) {
    reading.unknown("part", content.content_type);
  }
  return texts.filter(Boolean).join("\n");
}
