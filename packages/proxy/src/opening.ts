import type { Classification } from "@windrow/model-adapters";
import { createParser } from "eventsource-parser";
import { decode, join } from "./bytes.js";
import { parseJson } from "./json.js";
import { isOpening, overflowInBody } from "./reply-events.js";

/** Past this size an event is only passed on, and not read. */
export const LONGEST_READ = 4_000_000;
/** How an event that may hold an overflow begins. */
const FAILURE_HEADS = ["event: error", "event: response.failed", 'data: {"error"'];
const HEAD_BYTES = 32;
const [LINE_FEED, RETURN] = [10, 13];

/** Follows a stream of server-sent events up to its first output, where an overflow may come instead. */
export interface Opening {
  /** Gives the overflow that `chunk` completes, if any. Call `end` or `abandon` then. */
  add: (chunk: Uint8Array) => Classification | undefined;
  /** Takes the bytes that may go to the client. */
  take: () => Uint8Array;
  end: () => void;
  /** Drops the overflow, and the events before it if the client has none of them. Gives the rest. */
  abandon: () => Uint8Array;
  isOver: () => boolean;
  /** Whether any bytes of an event have been taken. */
  hasBegun: () => boolean;
}

/** With `isRepeat` the opening events are left out, since the client has those of an earlier try. */
export function createOpening(isRepeat: boolean): Opening {
  let ready: Uint8Array[] = [];
  /** Those of `ready` that are comments, such as pings. */
  let comments: Uint8Array[] = [];
  /** The unfinished event, of which the first `taken` bytes have gone. */
  let pending: Uint8Array = new Uint8Array();
  let taken = 0;
  let [isOver, hasEvent, hasBegun] = [false, false, false];

  function advance(end: number): Uint8Array {
    const rest = pending.subarray(taken, end);
    [pending, taken] = [pending.subarray(end), 0];
    return rest;
  }

  function end(): void {
    isOver = true;
    ready.push(advance(pending.length));
  }

  function add(chunk: Uint8Array): Classification | undefined {
    pending = join([pending, chunk]);
    for (let length = findEventEnd(pending); length > 0; length = findEventEnd(pending)) {
      const data = readData(pending.subarray(0, length));
      const event = data === undefined ? undefined : parseJson(data);
      if (data !== undefined && !isOpening(event)) {
        const overflow = taken === 0 ? overflowInBody(event) : undefined;
        if (!overflow) end();
        return overflow;
      }
      hasBegun ||= taken > 0 && data !== undefined;
      const bytes = advance(length);
      hasEvent ||= data !== undefined;
      if (!isRepeat || data === undefined) ready.push(bytes);
      if (data === undefined) comments.push(bytes);
    }
    if (pending.length > LONGEST_READ) end();
    return undefined;
  }

  function take(): Uint8Array {
    const head = decode(pending.subarray(0, HEAD_BYTES));
    const mayFail = FAILURE_HEADS.some((each) => each.startsWith(head.slice(0, each.length)));
    if (!isRepeat && !mayFail) {
      ready.push(pending.subarray(taken));
      taken = pending.length;
    }
    hasBegun ||= hasEvent;
    const bytes = join(ready);
    [ready, comments] = [[], []];
    return bytes;
  }

  const abandon = (): Uint8Array => join(hasBegun ? ready : comments);
  return { add, take, end, abandon, isOver: () => isOver, hasBegun: () => hasBegun };
}

/** The offset after the first blank line, or 0. */
function findEventEnd(bytes: Uint8Array): number {
  for (let at = bytes.indexOf(LINE_FEED); at >= 0; at = bytes.indexOf(LINE_FEED, at + 1)) {
    const next = bytes[at + 1] === RETURN ? at + 2 : at + 1;
    if (bytes[next] === LINE_FEED) return next + 1;
  }
  return 0;
}

function readData(event: Uint8Array): string | undefined {
  let data: string | undefined;
  createParser({ onEvent: (parsed) => (data = parsed.data) }).feed(decode(event));
  return data;
}
