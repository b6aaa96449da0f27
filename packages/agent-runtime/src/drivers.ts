import { onAbort } from "./abort.js";
import type { Settings } from "./options.js";
import type { StepEvent } from "./run-events.js";
import { openContext, type Context } from "./steps/context.js";
import type { ConversationRef } from "./stores/store.js";

type Caller = Pick<Context, "emit" | "signal">;

/** The one caller that is at work on a conversation in this process. */
export interface Driver {
  listeners: Set<Caller["emit"]>;
  controller: AbortController;
  done: Promise<unknown>;
  /** Absent until the log is open. */
  context?: Context;
  /** The pieces that were streamed in the log's `epoch`. Until that moves on, no store has them. */
  streamed: { epoch?: number | undefined; events: StepEvent[] };
}

export interface Drivers {
  find: (ref: ConversationRef) => Driver | undefined;
  exclusively: <T>(
    ref: ConversationRef,
    caller: Caller,
    work: (context: Context) => Promise<T>,
  ) => Promise<T>;
}

export const keyFor = (ref: ConversationRef): string =>
  JSON.stringify([ref.tenantId, ref.conversationId]);

/**
 * Lets one caller at a time drive a conversation: a second would pay for the same replies, and take
 * the first one's running tools for crashed ones. While it waits, it hears the first and can abort it.
 */
export function createDrivers(settings: Settings): Drivers {
  const drivers = new Map<string, Driver>();
  return {
    find: (ref) => drivers.get(keyFor(ref)),
    async exclusively(ref, caller, work) {
      const key = keyFor(ref);
      for (let other; (other = drivers.get(key));) await join(other, caller);

      const controller = new AbortController();
      const emit = (event: StepEvent): void => tell(driver, event);
      const done = openContext(settings, ref, { emit, signal: controller.signal })
        .then((context) => work((driver.context = context)))
        .finally(() => drivers.delete(key));
      const driver: Driver = { listeners: new Set(), controller, done, streamed: { events: [] } };
      drivers.set(key, driver);
      await join(driver, caller);
      return done;
    },
  };
}

async function join(driver: Driver, { emit, signal }: Caller): Promise<void> {
  driver.listeners.add(emit);
  const unlink = onAbort(signal, () => driver.controller.abort(signal.reason));
  await driver.done.then(unlink, unlink);
}

function tell(driver: Driver, event: StepEvent): void {
  if ((event.type === "text" || event.type === "reasoning") && event.position === undefined) {
    const epoch = driver.context?.log.state.epoch;
    if (driver.streamed.epoch !== epoch) driver.streamed = { epoch, events: [] };
    driver.streamed.events.push(event);
  }
  for (const listener of driver.listeners) listener(event);
}
