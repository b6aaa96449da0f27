import type { Message } from "@windrow/messages";
import { createModel, type Attempt } from "./create-model.js";
import { toModelError } from "./errors/describe.js";
import { ModelError } from "./errors/model-error.js";
import type { Model, ModelRequest, Usage } from "./model.js";
import { resolveSettings, type ModelOptions } from "./settings.js";
import { startWatchdog } from "./transport/watchdog.js";

export type AdapterEvent =
  | { type: "text" | "reasoning"; text: string }
  /** `finishReason` is the provider's own word, such as `end_turn` or `length`. */
  | { type: "finish"; message: Message; finishReason: string; usage?: Usage | undefined };

/** Makes one try at a request, and ends with `finish`. It may throw whatever its client throws. */
export type Send = (request: ModelRequest & { signal: AbortSignal }) => AsyncIterable<AdapterEvent>;

/** A `Model` for any API, with the built-in ones' retries, timeout, typed errors and overflow checks. */
export function defineModel(id: string, send: Send, options: ModelOptions = {}): Model {
  const settings = resolveSettings(id, options);

  function start(request: ModelRequest): Attempt {
    const watchdog = startWatchdog(id, settings.idleTimeoutMs, request.signal);
    const { maxOutputTokens = settings.maxOutputTokens } = request;
    let events: AsyncIterator<AdapterEvent, unknown> | undefined;
    let isFinished = false;

    async function read(): Promise<AdapterEvent> {
      try {
        events ??= send({ ...request, maxOutputTokens, signal: watchdog.signal })[
          Symbol.asyncIterator
        ]();
        const next = await watchdog.wait(events.next());
        if (!next.done) return next.value;
      } catch (error) {
        throw ModelError.isInstance(error) ? error : toModelError(error, { name: id, secrets: [] });
      }
      throw new ModelError(`${id} ended its stream before the reply was complete`, {
        kind: "network",
      });
    }

    return {
      async next() {
        const event = await read();
        if (event.type !== "finish") return [{ type: event.type, text: event.text }];
        isFinished = true;
        const { message, finishReason, usage } = event;
        return { message, finishReason, ...(usage && { usage }) };
      },
      close() {
        events?.return?.().catch(() => undefined);
        watchdog.release(isFinished);
      },
    };
  }

  return createModel(settings, { start });
}
