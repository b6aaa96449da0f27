import { FRAMING, type ChatMessage, type Counter } from "../chat.js";
import type { Summarizer } from "./summarizer.js";

export interface Setup {
  limit: number;
  system: ChatMessage[];
  count: Counter;
  summarizer: Summarizer;
}

/** Gives the request for the turns so far. Each call's turns extend those of the call before. */
export type Prepare = (turns: readonly ChatMessage[]) => Promise<ChatMessage[]>;

/** Starts on one conversation. */
export type Contender = (setup: Setup) => Prepare;

/** What the system prompt leaves. Peers are given it apart, so that none can lose it. */
export function roomIn({ limit, system, count }: Setup): number {
  return limit - FRAMING.request - count.messages(system);
}

/** For a peer whose output replaces its history: it is next given that, and the new turns. */
export function carryingOn(
  { system }: Setup,
  shrink: (view: ChatMessage[]) => Promise<ChatMessage[]>,
): Prepare {
  let view: ChatMessage[] = [];
  let seen = 0;
  return async (turns) => {
    view = await shrink([...view, ...turns.slice(seen)]);
    seen = turns.length;
    return [...system, ...view];
  };
}
