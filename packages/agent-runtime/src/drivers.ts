import { onAbort } from "./abort.js";
import type { StepEvent } from "./run-events.js";
import type { ConversationRef } from "./stores/store.js";

type Emit = (event: StepEvent) => void;

interface Driver {
  listeners: Set<Emit>;
  controller: AbortController;
  done: Promise<unknown>;
}

export type Exclusively = <T>(
  ref: ConversationRef,
  caller: { emit: Emit; signal: AbortSignal },
  work: (shared: { emit: Emit; signal: AbortSignal }) => Promise<T>,
) => Promise<T>;

/**
 * Lets one caller at a time drive a conversation: a second would pay for the same replies, and take
 * the first one's running tools for crashed ones. While it waits, it hears the first and can abort it.
 */
export function oneDriverEach(): Exclusively {
  const drivers = new Map<string, Driver>();

  async function follow(driver: Driver, emit: Emit, signal: AbortSignal): Promise<void> {
    driver.listeners.add(emit);
    const unlink = onAbort(signal, () => driver.controller.abort(signal.reason));
    await driver.done.then(unlink, unlink);
  }

  return async ({ tenantId, conversationId }, { emit, signal }, work) => {
    const key = JSON.stringify([tenantId, conversationId]);
    for (let other; (other = drivers.get(key));) await follow(other, emit, signal);

    const [listeners, controller] = [new Set<Emit>(), new AbortController()];
    const tell: Emit = (event) => listeners.forEach((listener) => listener(event));
    const done = Promise.resolve()
      .then(() => work({ emit: tell, signal: controller.signal }))
      .finally(() => drivers.delete(key));
    const driver = { listeners, controller, done };
    drivers.set(key, driver);
    await follow(driver, emit, signal);
    return done;
  };
}
