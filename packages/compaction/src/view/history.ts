import { messageRules, repairSequence } from "@windrow/messages";
import type { Message, MessageRules, Problem } from "@windrow/messages";
import { list } from "../checks.js";
import { checked } from "../errors.js";
import { sum } from "../numbers.js";
import type { Settings } from "../options.js";
import { claimedRecap } from "../recap/read.js";
import { messageTokens, systemTokens } from "../size/request.js";
import { markUnseen } from "../size/unseen.js";

export interface Turn {
  given: unknown;
  message: Message;
  rules: MessageRules;
}

/** The caller's messages, made valid and read. */
export interface History {
  /** The system prompt's messages, which are never changed. */
  system: unknown[];
  turns: Turn[];
  repairs: Problem[];
  /** The index in `turns` of the first that a repair changed or moved. */
  firstRepaired: number;
}

function isTaggedBlock({ parts }: Message): boolean {
  return parts.every((part) => part.type === "text" && /^\s*<[\w -]+>/.test(part.text));
}

/**
 * How many of `messages` are the system prompt: all leading system messages, as a rule. Harnesses
 * follow the prompt with tagged catalogues of skills and plugins. Where those bring it over half of
 * the limit, they and what follows count as system messages in mid-conversation, which can be folded.
 */
function promptLength(messages: readonly Message[], settings: Settings): number {
  const firstTurn = messages.find(({ role }) => role !== "system");
  const leading = firstTurn ? messages.slice(0, messages.indexOf(firstTurn)) : messages;
  const prompt = leading.findIndex(
    (message, index) => (index > 0 || settings.system) && isTaggedBlock(message),
  );
  if (prompt === -1 || !firstTurn || claimedRecap(firstTurn)) return leading.length;
  const tokens = sum(leading, (message) => messageTokens(message, settings));
  const crowded = tokens + systemTokens(settings.system, settings.count) > settings.maxTokens / 2;
  return crowded ? prompt : leading.length;
}

function readTurns(wire: readonly unknown[], { format }: Settings): Turn[] {
  const messages = wire.map((given) => format.read(given));
  const rules = messages.map(messageRules);
  return markUnseen(messages, rules).map((message, index) => ({
    given: wire[index],
    message,
    rules: rules[index] ?? {},
  }));
}

export function readHistory(messages: readonly unknown[], settings: Settings): History {
  checked(list, messages, "messages");
  let { messages: valid, problems } = repairSequence(settings.format, messages);
  let all = readTurns(valid, settings);
  // What looks like a fault may be made good by the part of the history that the server holds.
  if (problems.length > 0 && all.some(({ rules }) => rules.isReference)) {
    [valid, problems, all] = [[...messages], [], readTurns(messages, settings)];
  }
  const start = promptLength(
    all.map(({ message }) => message),
    settings,
  );
  const changed = valid.findIndex((message, index) => message !== messages[index]);
  return {
    system: valid.slice(0, start),
    turns: all.slice(start),
    repairs: problems,
    firstRepaired: changed === -1 ? Infinity : changed - start,
  };
}
