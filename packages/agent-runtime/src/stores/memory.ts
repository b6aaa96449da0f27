import type { LogEvent } from "../log/events.js";
import type { ConversationRef, Store } from "./store.js";

interface Stored {
  /** As text, so that no caller can alter what is stored. */
  events: string[];
  checkpoint: number;
}

/** Keeps conversations until they are deleted or the process ends. */
export function memoryStore(): Store {
  const tenants = new Map<string, Map<string, Stored>>();
  const find = ({ tenantId, conversationId }: ConversationRef): Stored =>
    tenants.get(tenantId)?.get(conversationId) ?? { events: [], checkpoint: 0 };
  const parse = (texts: string[]): LogEvent[] => texts.map((text) => JSON.parse(text) as LogEvent);

  return {
    append(ref, position, event) {
      const stored = find(ref);
      if (position !== stored.events.length) return Promise.resolve(false);
      stored.events.push(JSON.stringify(event));
      if (event.type === "checkpoint") stored.checkpoint = position;
      const conversations = tenants.get(ref.tenantId) ?? new Map<string, Stored>();
      tenants.set(ref.tenantId, conversations.set(ref.conversationId, stored));
      return Promise.resolve(true);
    },
    read: (ref, { from, to } = {}) => Promise.resolve(parse(find(ref).events.slice(from, to))),
    readLatest(ref) {
      const { events, checkpoint } = find(ref);
      return Promise.resolve({ from: checkpoint, events: parse(events.slice(checkpoint)) });
    },
    list: (tenantId) => Promise.resolve([...(tenants.get(tenantId)?.keys() ?? [])]),
    delete({ tenantId, conversationId }) {
      tenants.get(tenantId)?.delete(conversationId);
      return Promise.resolve();
    },
  };
}
