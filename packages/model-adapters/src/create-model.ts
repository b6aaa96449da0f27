import { ModelError } from "./errors/model-error.js";
import type { Model, ModelEvent, ModelRequest } from "./model.js";
import { callsOf, judgeReply, type RawReply } from "./reply.js";
import type { Settings } from "./settings.js";
import { retryDelay, sleep } from "./transport/retry.js";

/** One try at a request. Its output comes in batches, so that a read costs one `await`. */
export interface Attempt {
  /** The next pieces of output, or at the end the reply. Rejects with a `ModelError`. */
  next(): Promise<ModelEvent[] | RawReply>;
  /** Frees the connection. Called once, however the attempt ends. */
  close(): void;
}

export interface Driver {
  start(request: ModelRequest): Attempt;
  /** A changed request that cures `error`, if there is one. It is sent at once, as no retry. */
  amend?: ((request: ModelRequest, error: unknown) => ModelRequest | undefined) | undefined;
}

/** All that the adapters share above the wire: retries, abort and the verdict on a reply. */
export function createModel(settings: Settings, driver: Driver): Model {
  const { id, contextWindow, maxOutputTokens, family } = settings;

  async function* stream(request: ModelRequest): AsyncGenerator<ModelEvent> {
    const { signal, maxRetries = settings.maxRetries } = request;
    checkMessages(request);
    let hasSpoken = false;
    for (let retries = 0; ;) {
      signal?.throwIfAborted();
      const attempt = driver.start(request);
      let delay: number | undefined;
      try {
        let output = await attempt.next();
        for (; Array.isArray(output); output = await attempt.next()) {
          for (const event of output) {
            hasSpoken = true;
            yield event;
            signal?.throwIfAborted();
          }
        }
        signal?.throwIfAborted();
        const reply = judgeReply(output, request, settings);
        for (const call of callsOf(reply.message)) {
          yield { type: "tool-call", call };
          signal?.throwIfAborted();
        }
        yield { type: "finish", ...reply };
        return;
      } catch (error) {
        signal?.throwIfAborted();
        if (hasSpoken) throw error;
        const amended = driver.amend?.(request, error) ?? withoutOutput(request, error);
        if (amended) {
          request = amended;
          continue;
        }
        delay = retries < maxRetries ? retryDelay(error, retries++) : undefined;
        if (delay === undefined) throw error;
      } finally {
        attempt.close();
      }
      await sleep(delay, signal);
    }
  }

  return { id, contextWindow, maxOutputTokens, ...(family && { family }), stream };
}

/** Not every model has structured output, or has it for every schema. */
function withoutOutput(
  { output, ...rest }: ModelRequest,
  error: unknown,
): ModelRequest | undefined {
  const isRefused = ModelError.isInstance(error) && error.kind === "invalid_request";
  return output && isRefused ? rest : undefined;
}

/** Catches the likely slip of passing a provider's own messages. */
function checkMessages({ messages }: ModelRequest): void {
  const index = messages.findIndex((message) => !Array.isArray(message?.parts));
  if (index < 0) return;
  throw new ModelError(
    `messages[${index}] has no parts. Convert a provider's message with its format, such as openaiChat.read(message)`,
    { kind: "invalid_request" },
  );
}
