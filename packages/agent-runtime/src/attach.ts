// A reader that comes back: first what the log has, then what happens.
import * as z from "zod";
import { onAbort, untilAborted } from "./abort.js";
import { createChannel } from "./channel.js";
import type { Drivers } from "./drivers.js";
import { check } from "./errors.js";
import { checkEvent } from "./log/versions.js";
import type { Settings } from "./options.js";
import { toStepEvents, type RunEvent, type StepEvent } from "./run-events.js";
import { openContext } from "./steps/context.js";
import { restingResult } from "./steps/next.js";
import type { ConversationRef } from "./stores/store.js";

const PAGE_EVENTS = 100;
/** How often the store is asked for news, while the run is in another process. */
const POLL_MS = 250;

export interface AttachOptions {
  /** The `position` of the last event that had one. Default: 0, the conversation's start. */
  from?: number | undefined;
  /** Stops the reading, not the run. */
  signal?: AbortSignal | undefined;
}

export async function* attach(
  settings: Settings,
  drivers: Drivers,
  ref: ConversationRef,
  { from = 0, signal = new AbortController().signal }: AttachOptions,
): AsyncGenerator<RunEvent> {
  check(z.int().min(0), from, "options.from");

  async function* stored(end = Infinity): AsyncGenerator<StepEvent> {
    for (let isFull = true; isFull && from < end;) {
      signal.throwIfAborted();
      const events = await settings.store.read(ref, {
        from,
        to: Math.min(end, from + PAGE_EVENTS),
      });
      for (const event of events) {
        checkEvent(event, `Event ${from} of conversation ${JSON.stringify(ref.conversationId)}`);
        yield* toStepEvents(event, ++from);
      }
      isFull = events.length === PAGE_EVENTS;
    }
  }

  let checkedAt: number | undefined;
  for (let failed: { error: unknown } | undefined; ;) {
    const driver = drivers.find(ref);
    if (driver?.context) {
      const { log } = driver.context;
      const live = createChannel<StepEvent>();
      if (driver.streamed.epoch === log.state.epoch) driver.streamed.events.forEach(live.push);
      driver.listeners.add(live.push);
      const unlink = onAbort(signal, live.close);
      const done = driver.done.then(live.close, (error: unknown) => {
        failed = { error };
        live.close();
      });
      try {
        yield* stored(log.length);
        yield* live;
      } finally {
        driver.listeners.delete(live.push);
        unlink();
      }
      await untilAborted(done, signal);
      from = log.length;
      continue;
    }
    yield* stored();
    if (checkedAt !== from) {
      checkedAt = from;
      const context = await openContext(settings, ref);
      if (context.log.length > from) continue;
      const result = restingResult(context);
      if (result) {
        yield { type: "end", ...result, position: from };
        return;
      }
    }
    if (failed) throw failed.error;
    await untilAborted(new Promise((resolve) => setTimeout(resolve, POLL_MS)), signal);
  }
}
