import type { Family, Message } from "./message.js";

/** One reason for which a provider would reject a sequence. It quotes no conversation text. */
export interface Problem {
  /** A stable name, such as `orphan-result` or `unanswered-call`. */
  code: string;
  /** The message at fault. */
  index: number;
  detail: string;
}

/** Where an API wants the results of calls. */
export type ResultPlacement =
  /** Straight after the run of assistant messages that holds the calls. */
  | "after-turn"
  /** The same, and ahead of any other part of their message. */
  | "first-after-turn"
  /** Straight after the very message that holds the calls. */
  | "after-message"
  /** The same, and all in one message. */
  | "together-after-message"
  /** Anywhere after their calls. */
  | "anywhere";

/** Makes the conversation's fields of a request body. `write` is the format's own. */
export type RequestLayout = (
  messages: readonly Message[],
  write: (messages: readonly Message[]) => unknown[],
) => Record<string, unknown>;

/**
 * All that Windrow knows of one API's message type `M`. `Written` is the narrower type that the
 * format itself makes, which the API's own SDK accepts.
 */
export interface Format<M, Written = M> {
  name: string;
  /** Whose models this API serves, where it is one provider's. */
  family?: Family;
  /** One message in, one out. Throws a `FormatError` if it is not a message of this API. */
  read(message: M): Message;
  /** Splits and merges messages as the API needs. `write([read(m)])` equals `[m]`. */
  write(messages: readonly Message[]): Written[];
  /**
   * A copy of `message` with the content of `edited`, which is `read(message)` with some parts
   * changed or gone. Needed only where `read` drops fields: the default is `write([edited])`.
   */
  replace?(message: M, edited: Message): M;
  /** What the provider would reject. A last call that still awaits its result is no problem. */
  check(messages: readonly M[]): Problem[];
  /** Where `repairSequence` puts results. The default is `after-turn`, as in `checkPairing`. */
  results?: ResultPlacement;
  /** Mends problems that only this format knows of. Other messages stay the same objects. */
  mend?(messages: readonly M[]): M[];
  /** Used by `writeRequest`. The default is one field, `messages`. */
  request?: RequestLayout;
}
