import { countTokens } from "@windrow/tokens/o200k";

/** OpenAI chat with text and calls only: the one form that every contender takes without loss. */
export type ChatMessage = {
  role: "system" | "user" | "assistant" | "tool";
  content: string;
  tool_calls?: ChatCall[];
  tool_call_id?: string;
};

export interface ChatCall {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
}

/** The framing that the judge counts, so that a peer that fills its budget exactly still fits. */
export const FRAMING = { request: 3, message: 4, call: 3 };

export function sum<T>(items: readonly T[], value: (item: T) => number): number {
  return items.reduce((total, item) => total + value(item), 0);
}

export function remembering<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Value;
  };
}

export interface Counter {
  text: (text: string) => number;
  messages: (messages: readonly ChatMessage[]) => number;
}

/** Exact o200k. Peers recount a list many times over, so each text is tokenised once a run. */
export function createCounter(): Counter {
  const text = remembering(countTokens);
  const call = ({ function: { name, arguments: input } }: ChatCall): number =>
    FRAMING.call + text(name) + text(input);
  const message = ({ content, tool_calls = [] }: ChatMessage): number =>
    FRAMING.message + text(content) + sum(tool_calls, call);
  return { text, messages: (messages) => sum(messages, message) };
}
