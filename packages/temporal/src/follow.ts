import type { Agent, ConversationRef, LogEvent } from "@windrow/agent-runtime";
import { ConversationError } from "./errors.js";

const PAGE_EVENTS = 100;
/** After one of these a step is nearly always due, so the whole log is not read to find that out. */
const LEADS_ON = ["user", "reply", "started", "retry"];
/** After this many polls with no news, it asks whether anything is still at work. */
const QUIET_POLLS = 20;
/** Between storing a message and signalling it, no workflow need be running. */
const LEAST_QUIET_MS = 5000;

export interface FollowOptions {
  /** The first position to give. Default: 0. */
  from?: number | undefined;
  /** Stops the following, not the run. */
  signal?: AbortSignal | undefined;
}

export interface StoredEvent {
  position: number;
  event: LogEvent;
}

interface Source {
  agent: Agent;
  pollMs: number;
  isRunning: (ref: ConversationRef) => Promise<boolean>;
}

/** Gives each stored event once and in order, until the conversation is at rest. */
export async function* follow(
  { agent, pollMs, isRunning }: Source,
  ref: ConversationRef,
  { from = 0, signal }: FollowOptions,
): AsyncGenerator<StoredEvent> {
  const isAtRest = async (): Promise<boolean> => (await agent.next(ref)).length === 0;
  let [mayRest, isDone, isAbandoned, lastNews] = [true, false, false, Date.now()];

  // Each verdict is followed by one more read, for what was stored while it was being reached.
  for (;;) {
    signal?.throwIfAborted();
    const events = await agent.store.read(ref, { from, to: from + PAGE_EVENTS });
    for (const event of events) {
      yield { position: from++, event };
      mayRest = !LEADS_ON.includes(event.type);
      [isAbandoned, lastNews] = [false, Date.now()];
    }
    if (events.length === PAGE_EVENTS) continue;
    if (isDone && events.length === 0) return;
    if (isAbandoned) {
      const name = JSON.stringify(ref.conversationId);
      const message = `Conversation ${name} has steps left, but no workflow. Call resume to go on.`;
      throw new ConversationError("not_running", message);
    }

    const isQuiet = Date.now() - lastNews > Math.max(LEAST_QUIET_MS, QUIET_POLLS * pollMs);
    if (isQuiet) [isAbandoned, lastNews] = [!(await isRunning(ref)), Date.now()];
    isDone = (mayRest || isAbandoned) && (await isAtRest());
    mayRest = isDone;
    if (!isDone) await sleep(pollMs, signal);
  }
}

function sleep(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, ms);
    signal?.addEventListener("abort", wake);
  });
}
