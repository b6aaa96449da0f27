import { createParser, type EventSourceMessage } from "eventsource-parser";
import { quote, toModelError, type Origin } from "../errors/describe.js";
import { ModelError } from "../errors/model-error.js";
import { isRecord, parseJson } from "../json.js";
import type { ModelEvent } from "../model.js";
import type { RawReply } from "../reply.js";

/** What the chat API sends in place of JSON as its last event. */
export const DONE = { type: "[DONE]" };

/** Builds one reply from an API's events. */
export interface Assembler<Event = never> {
  /** Returns the reply at the terminal event. Any throw means that the stream was malformed. */
  add(event: Event): RawReply | undefined;
}

export type Emit = (type: "text" | "reasoning", text: unknown) => void;

export const MAX_EVENT_CHARS = 16 * 2 ** 20;
const MAX_STREAM_CHARS = 256 * 2 ** 20;
const MAX_KEPT_CHARS = 2 ** 16;

export interface EventStream {
  /** Takes the body's next text, or `undefined` at its end, and returns the output in it. */
  feed(text: string | undefined): ModelEvent[];
  /** Set once the stream has ended, well or badly. */
  outcome?: RawReply | ModelError;
}

export function readEventStream(origin: Origin, assemble: (emit: Emit) => Assembler): EventStream {
  const stream: EventStream = { feed };
  let output: ModelEvent[] = [];
  let chars = 0;
  /** The body so far, until an event shows it to be a stream. */
  let opening: string | undefined = "";
  let isAtEnd = false;

  const assembler = assemble((type, text) => {
    if (typeof text === "string" && text) output.push({ type, text });
  });
  const parser = createParser({
    maxBufferSize: MAX_EVENT_CHARS,
    onError(error) {
      if (error.type === "max-buffer-size-exceeded") refuse("an event", MAX_EVENT_CHARS);
    },
    onEvent(event) {
      opening = undefined;
      if (event.data.length > MAX_EVENT_CHARS) refuse("an event", MAX_EVENT_CHARS);
      const outcome = stream.outcome ?? read(event);
      if (outcome) stream.outcome = outcome;
    },
  });

  function malformed(what: string, retryable = true): ModelError {
    const message = `${origin.name} sent ${quote(what, origin)}`;
    return new ModelError(message, { kind: "invalid_response", retryable });
  }

  function refuse(what: string, limit: number): void {
    stream.outcome ??= malformed(`${what} of more than ${limit} characters`, false);
  }

  function read({ event, data }: EventSourceMessage): RawReply | ModelError | undefined {
    const value = data === "[DONE]" ? DONE : parseJson(data);
    if (event === "error") return toModelError(data, origin);
    if (!isRecord(value)) {
      const isHarmless = isAtEnd || event === "ping" || !data.trim();
      return isHarmless ? undefined : malformed("an event that is not a JSON object");
    }
    if (value.type === "response.failed") return toModelError(value.response, origin);
    if (value.error || value.type === "error" || value.object === "error") {
      return toModelError(value, origin);
    }
    try {
      return assembler.add(value as never);
    } catch (error) {
      return malformed(`a reply that cannot be read: ${(error as Error).message}`);
    }
  }

  function endedEarly(): ModelError {
    if (!opening?.trim() || /^\s*(?::|data|event)/.test(opening)) {
      return new ModelError(`${origin.name} ended its stream before the reply was complete`, {
        kind: "network",
      });
    }
    const body = parseJson(opening);
    if (isRecord(body) && body.error) return toModelError(body, origin);
    const what = /^\s*</.test(opening) ? "an HTML page" : "a body";
    return malformed(`${what} that is not an event stream. Check the base URL`, false);
  }

  function feed(text: string | undefined): ModelEvent[] {
    output = [];
    isAtEnd = text === undefined;
    if (opening !== undefined && opening.length < MAX_KEPT_CHARS) opening += text ?? "";
    // Some servers leave out the blank line after their last event.
    parser.feed(text ?? "\n\n");
    if ((chars += text?.length ?? 0) > MAX_STREAM_CHARS) refuse("a reply", MAX_STREAM_CHARS);
    if (isAtEnd) stream.outcome ??= endedEarly();
    return output;
  }

  return stream;
}
