import * as z from "zod";
import { check } from "../errors.js";
import type { LogEvent } from "../log/events.js";

export interface ConversationRef {
  tenantId: string;
  conversationId: string;
}

/**
 * An append-only log for each conversation of each tenant. Positions count from 0, and a
 * conversation that does not exist is empty. `./testing` has the contract as tests.
 */
export interface Store {
  /**
   * Resolves to true once the event is durable. Resolves to false, with the log unchanged, unless
   * `position` is the log's length. Of several writers at one position, exactly one gets true.
   */
  append(ref: ConversationRef, position: number, event: LogEvent): Promise<boolean>;
  /** The events at `from` and up to, but without, `to`. Each gives the JSON text that it went in with. */
  read(ref: ConversationRef, range?: Range): Promise<LogEvent[]>;
  /** The events from the last of type `checkpoint` on, or all of them, and the first one's position. */
  readLatest(ref: ConversationRef): Promise<{ from: number; events: LogEvent[] }>;
  /** The ids of a tenant's conversations, in any order. */
  list(tenantId: string): Promise<string[]>;
  /** Removes a conversation, if it exists. */
  delete(ref: ConversationRef): Promise<void>;
}

export interface Range {
  from?: number | undefined;
  to?: number | undefined;
}

/** The tenant of a conversation that is named by its id alone, as in `loadDefinitions`. */
const DEFAULT_TENANT = "local";

// Few enough bytes for a database's index, and no character that a database would alter.
const id = z
  .string()
  .max(400)
  .refine((text) => text.trim() !== "", "must not be blank")
  .refine((text) => text.isWellFormed() && !text.includes("\0"), "must be text, with no NUL");
const refSchema = z.object({ tenantId: id, conversationId: id });

export function refOf(conversation: string | ConversationRef): ConversationRef {
  const ref =
    typeof conversation === "string"
      ? { tenantId: DEFAULT_TENANT, conversationId: conversation }
      : conversation;
  check(refSchema, ref, "conversation");
  return { tenantId: ref.tenantId, conversationId: ref.conversationId };
}
