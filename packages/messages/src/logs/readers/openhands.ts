import * as z from "zod";
import { Chat, content, type Call, type Content } from "../chat.js";
import {
  encode,
  fieldsOf,
  flattenEntry,
  numberOf,
  stringOf,
  type Fields,
  type LogReader,
} from "../reading.js";

/** Actions and observations that hold no conversation. */
const BOOKKEEPING = new Set(
  "null change_agent_state agent_state_changed recall condensation_request".split(" "),
);

const toolCall = z.object({ id: z.string(), function: z.object({ arguments: z.string() }) });
const reply = z.object({
  content,
  reasoning_content: z.unknown().optional(),
  tool_calls: z.array(toolCall).nullish(),
});
const event = z.object({
  id: z.unknown().optional(),
  cause: z.unknown().optional(),
  source: z.string().nullish(),
  action: z.string().optional(),
  observation: z.string().optional(),
  content: z.string().nullish(),
  args: z.looseObject({}).default({}),
  extras: z.looseObject({}).default({}),
  tool_call_metadata: z
    .object({
      tool_call_id: z.string(),
      function_name: z.string(),
      model_response: z
        .object({ id: z.string().nullish(), choices: z.array(z.object({ message: reply })) })
        .nullish(),
    })
    .nullish(),
});
type Event = z.infer<typeof event>;

/** OpenHands before version 1: actions and observations. */
export const openhands: LogReader = {
  lists: ["history", "events", "trajectory"],
  matches: (records) =>
    records.some(
      ({ action, args, observation, extras }) =>
        (typeof action === "string" && args) || (typeof observation === "string" && extras),
    ),

  read(entries, reading) {
    const chat = new Chat(reading);
    const callIds = new Map<unknown, string>();
    let tools: unknown;

    // The oldest runs list pairs of an action and its observation.
    for (const [position, entry] of entries.flatMap(flattenEntry).entries()) {
      const current = reading.parse(event, entry);
      const { action, observation, args, extras, source } = current;
      const type = action ?? observation;
      if (type === undefined) {
        reading.unknown("record", type);
      } else if (observation === "recall") {
        reading.leaveOut("context that OpenHands recalled");
      } else if (BOOKKEEPING.has(type)) {
        continue;
      } else if (observation) {
        const id = current.tool_call_metadata?.tool_call_id ?? callIds.get(current.cause);
        const code = fieldsOf(extras.metadata).exit_code ?? extras.exit_code;
        const outcome = { exitCode: numberOf(code), isError: observation === "error" };
        if (id) chat.result(id, current.content, outcome);
        else chat.harness(current.content, outcome);
      } else if (action === "system") {
        chat.system(stringOf(args.content));
        tools = args.tools;
      } else if (action === "condensation") {
        chat.harness(stringOf(args.summary));
      } else if (action === "message") {
        chat[source === "user" ? "user" : "reply"](messageContent(args));
      } else if (source === "user") {
        chat.harness(`The user ran: ${stringOf(args.command) || `${type} ${encode(args)}`}`);
      } else {
        callIds.set(current.id, addCall(chat, current, `call_${position}`));
      }
    }
    return chat.conversation(tools);
  },
};

/** Adds the call as the model made it or, where that was not recorded, as it was run. */
function addCall(
  chat: Chat,
  { action = "", args, tool_call_metadata }: Event,
  spareId: string,
): string {
  const { tool_call_id: id = spareId, function_name: name = action } = tool_call_metadata ?? {};
  const response = tool_call_metadata?.model_response;
  const message = response?.choices[0]?.message;
  const { thought, ...input } = args;
  const original = message?.tool_calls?.find((call) => call.id === id)?.function.arguments;
  const call: Call = { id, name, input: original ?? input };
  const key = response?.id ? `${response.id} ${message?.tool_calls?.[0]?.id}` : undefined;
  chat.reasoning(message?.reasoning_content);
  chat.reply(message ? message.content : stringOf(thought), [call], key);
  return id;
}

function messageContent({ content: text, image_urls }: Fields): Content {
  const hasImages = Array.isArray(image_urls) && image_urls.length > 0;
  return [
    { type: "text", text: stringOf(text) },
    ...(hasImages ? [{ type: "image", image_urls }] : []),
  ];
}
