import { AgentError } from "../errors.js";
import type { ConversationRef, Store } from "../stores/store.js";
import type { EventBody, LogEvent, State } from "./events.js";
import { EMPTY, reduce } from "./state.js";
import { checkEvent, versionFor } from "./versions.js";

/** One process's hold on a conversation. It learns of other writers when an append conflicts. */
export interface Log {
  readonly ref: ConversationRef;
  readonly state: State;
  /** The position of the next event. */
  readonly length: number;
  /** Whether the newest event is a checkpoint. */
  readonly isJustCompacted: boolean;
  /**
   * Appends what `decide` makes of the newest state, asking again after each conflict.
   * Resolves to false where it gave nothing.
   */
  append(decide: (state: State) => EventBody | undefined): Promise<boolean>;
}

/** `onAppend` hears each event that is appended through this hold, with the log's new length. */
export async function openLog(
  store: Store,
  ref: ConversationRef,
  onAppend?: (event: LogEvent, length: number) => void,
): Promise<Log> {
  const { from, events } = await store.readLatest(ref);
  const name = JSON.stringify(ref.conversationId);
  let queue: Promise<unknown> = Promise.resolve();

  const log = {
    ref,
    state: { ...EMPTY },
    length: from,
    isJustCompacted: false,
    append(decide: (state: State) => EventBody | undefined): Promise<boolean> {
      // One at a time, so that parallel tools do not conflict with each other.
      const appended = queue.then(() => append(decide));
      queue = appended.catch(() => {});
      return appended;
    },
  };

  function apply(event: LogEvent): void {
    log.state = reduce(log.state, event, log.length++);
    if (event.type !== "usage") log.isJustCompacted = event.type === "checkpoint";
  }

  function applyStored(stored: LogEvent[]): void {
    for (const event of stored) {
      checkEvent(event, `Event ${log.length} of conversation ${name}`);
      apply(event);
    }
  }

  async function append(decide: (state: State) => EventBody | undefined): Promise<boolean> {
    for (let body; (body = decide(log.state));) {
      const event: LogEvent = { v: versionFor(body), at: Date.now(), ...body };
      if (await store.append(ref, log.length, event)) {
        apply(event);
        onAppend?.(event, log.length);
        return true;
      }
      const missed = await store.read(ref, { from: log.length });
      if (missed.length === 0) {
        throw new AgentError("conversation_deleted", `Conversation ${name} was deleted in use.`);
      }
      applyStored(missed);
    }
    return false;
  }

  applyStored(events);
  return log;
}
