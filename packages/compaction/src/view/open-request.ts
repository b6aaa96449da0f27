import type { Message } from "@windrow/messages";
import { isObservation, usersWords } from "../read/user-text.js";
import type { History } from "./history.js";
import type { View } from "./view.js";

const isRequest = ({ role, parts }: Message): boolean =>
  role === "user" &&
  parts.some((part) => part.type === "text" && !isObservation(part.text) && usersWords(part.text));

/** Whether the request that the model is working on is neither among the turns nor in the recap. */
export function lacksOpenRequest({ recap, groups }: View, { turns }: History): boolean {
  const facts = recap?.content.facts;
  if (!facts?.omitted.requests || turns.at(-1)?.message.role === "assistant") return false;
  if (facts.events.some((event) => event.type === "said" && event.isOpen)) return false;
  const newest = turns.findLastIndex(({ message }) => isRequest(message));
  return newest >= 0 && !groups.flat().some(({ source }) => source === newest);
}
