import type { Attempt } from "../create-model.js";
import { toModelError } from "../errors/describe.js";
import { classifyError } from "../errors/classify.js";
import { ModelError } from "../errors/model-error.js";
import type { ModelEvent } from "../model.js";
import type { RawReply } from "../reply.js";
import type { Endpoint } from "./endpoint.js";
import { readEventStream, type Assembler, type Emit } from "./event-stream.js";
import { retryAdvice } from "./retry.js";
import { startWatchdog } from "./watchdog.js";

export interface Post {
  headers: Record<string, string>;
  body: string;
  assemble: (emit: Emit) => Assembler;
  idleTimeoutMs: number;
  signal: AbortSignal | undefined;
}

const MAX_ERROR_CHARS = 2 ** 20;
/** A body that is read to its end keeps its connection for the next request. */
const END_OF_BODY_MS = 250;

/**
 * Following a redirect would carry a key such as x-api-key to another host. Told so in the first way,
 * Node also spares itself a copy of each body. Edge runtimes take only the second.
 */
const NO_REDIRECT: RequestInit = globalThis.process?.versions?.undici
  ? { redirect: "error", window: null }
  : { redirect: "manual" };

/** Sends one request and reads the reply as it streams. */
export function post(endpoint: Endpoint, request: Post): Attempt {
  const watchdog = startWatchdog(endpoint.name, request.idleTimeoutMs, request.signal);
  const stream = readEventStream(endpoint, request.assemble);
  const decoder = new TextDecoder();
  let response: Response | undefined;
  let reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  let isDrained = false;

  async function read(timeoutMs?: number): Promise<string | undefined> {
    const chunk = reader && (await watchdog.wait(reader.read(), timeoutMs)).value;
    isDrained = !chunk;
    return chunk && decoder.decode(chunk, { stream: true });
  }

  async function open(): Promise<void> {
    const { headers, body } = request;
    const init = { method: "POST", headers, body, signal: watchdog.signal, ...NO_REDIRECT };
    response = await watchdog.wait(endpoint.fetch(endpoint.url, init));
    reader = response.body?.getReader();
    if (!response.ok) throw await refusal(response);
  }

  function redirected(): ModelError {
    const message = `${endpoint.name} answered with a redirect. Give its target as the base URL`;
    return new ModelError(message, { kind: "invalid_request" });
  }

  async function refusal({ status, headers }: Response): Promise<ModelError> {
    if (status < 400) return redirected();
    let body = "";
    try {
      while (!isDrained && body.length < MAX_ERROR_CHARS) body += (await read()) ?? "";
    } catch {
      // The status and the start of the body still say what went wrong.
    }
    return toModelError({ status, body }, endpoint, retryAdvice(headers));
  }

  async function next(): Promise<ModelEvent[] | RawReply> {
    try {
      if (!response) await open();
      while (!stream.outcome) {
        const output = stream.feed(await read());
        if (output.length > 0) return output;
      }
    } catch (error) {
      if (ModelError.isInstance(error)) throw error;
      const kind = classifyError(error).kind === "timeout" ? "timeout" : "network";
      const failure = toModelError(error, endpoint, { kind });
      throw failure.message.includes("unexpected redirect") ? redirected() : failure;
    }
    if (stream.outcome instanceof ModelError) throw stream.outcome;
    if (!isDrained) await read(END_OF_BODY_MS).catch(() => undefined);
    return stream.outcome;
  }

  function close(): void {
    if (!isDrained) reader?.cancel().catch(() => undefined);
    watchdog.release(isDrained);
  }

  return { next, close };
}
