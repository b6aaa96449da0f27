import { FRAMING, type ChatMessage } from "./chat.js";
import { tokensInMessage } from "./judge.js";

/** Providers cache no shorter prefix. */
const LEAST_CACHED = 1024;

export interface Bill {
  read: number;
  written: number;
  plain: number;
  /** Whether the request begins with the whole of the one before. */
  extendsLast: boolean;
}

/** The requests so far, as a tree of their messages. */
type Prefix = Map<string, Prefix>;

/** A cache of whole messages that never expires. A request reads its longest known prefix. */
export function createPromptCache(): (request: readonly ChatMessage[]) => Bill {
  const root: Prefix = new Map();
  const keys = new WeakMap<ChatMessage, string>();
  let last: Prefix | undefined;

  function keyOf(message: ChatMessage): string {
    const { role, content, tool_calls, tool_call_id } = message;
    const key = keys.get(message) ?? JSON.stringify([role, content, tool_calls, tool_call_id]);
    keys.set(message, key);
    return key;
  }

  return (request) => {
    let prefix = root;
    let [known, total, extendsLast] = [0, 0, false];
    for (const message of request) {
      const key = keyOf(message);
      total += tokensInMessage(message);
      const next = prefix.get(key);
      if (next) known = total;
      else prefix.set(key, new Map());
      prefix = prefix.get(key) as Prefix;
      extendsLast ||= prefix === last;
    }
    last = prefix;
    const read = known >= LEAST_CACHED ? known : 0;
    const written = total >= LEAST_CACHED ? total - read : 0;
    return { read, written, plain: FRAMING.request + total - read - written, extendsLast };
  };
}
