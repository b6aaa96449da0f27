import { on, type EventEmitter } from "node:events";
import type { Agent, ConversationRef, Outcome, StepEvent } from "@windrow/agent-runtime";
import type { Driver, TurnEvent } from "@windrow/example";
import type { ConversationClient } from "@windrow/temporal";

/** What the worker's steps report. */
export type Heard = EventEmitter<{ event: [StepEvent]; over: [] }>;

/** Gives the example the same events from Temporal as it gets from the in-process loop. */
export function driverOf(agent: Agent, conversations: ConversationClient, heard: Heard): Driver {
  async function* turn(
    id: string,
    begin: (ref: ConversationRef) => Promise<unknown>,
    signal: AbortSignal | undefined,
  ): AsyncGenerator<TurnEvent> {
    const ref = { tenantId: "local", conversationId: id };
    const events = on(heard, "event", { close: ["over"] }) as AsyncIterable<[StepEvent]>;
    async function work(): Promise<Outcome> {
      await begin(ref);
      return conversations.result(ref, { signal }).catch(async (error: unknown) => {
        if (!signal?.aborted) throw error;
        await conversations.cancel(ref);
        return conversations.result(ref);
      });
    }
    const outcome = work();
    const close = (): boolean => heard.emit("over");
    outcome.then(close, close);

    for await (const [event] of events) yield event;
    yield { type: "end", ...(await outcome) };
  }

  return {
    run: (id, input, { signal } = {}) =>
      orThrow(turn(id, (ref) => conversations.start(ref, input), signal)),
    // `conversations.decide` would start the workers before `turn` is listening to them.
    decide: (id, callId, decision) => agent.decide(id, callId, decision),
    resume: (id, { signal } = {}) => orThrow(turn(id, (ref) => conversations.resume(ref), signal)),
    async compact(id, { instructions, signal } = {}) {
      if ((await agent.history(id)).length === 0) return undefined;
      async function begin(ref: ConversationRef): Promise<void> {
        await agent.requestCompaction(ref, instructions);
        await conversations.resume(ref);
      }
      let receipt;
      for await (const event of turn(id, begin, signal)) {
        if (event.type === "compaction") ({ receipt } = event);
      }
      return receipt;
    },
  };
}

async function* orThrow(events: AsyncIterable<TurnEvent>): AsyncGenerator<TurnEvent> {
  for await (const event of events) {
    if (event.type === "end" && event.failure) throw new Error(event.failure.message);
    yield event;
  }
}
