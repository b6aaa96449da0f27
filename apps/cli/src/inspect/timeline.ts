import { groupStarts, type Format } from "@windrow/messages";
import { sumTokens, tallied, type Item, type Scale, type Tally } from "./items.js";

/** One request of the agent's. */
export interface Point {
  /** How many of the transcript's messages it follows. */
  after: number;
  tokens: number;
  kinds: Tally;
}

export function emptyRequest({ framing, apart }: Scale): Point {
  return grow({ after: 0, tokens: framing, kinds: {} }, [{ items: apart }], 0);
}

/** The request that `point` becomes with more messages. */
export function grow(point: Point, messages: { items: Item[] }[], after: number): Point {
  const items = messages.flatMap(({ items }) => items);
  return { after, tokens: point.tokens + sumTokens(items), kinds: tallied(point.kinds, items) };
}

/** The lengths at which a request was made: before each of the assistant's turns, and at the end. */
export function requestEnds(format: Format<unknown>, messages: readonly unknown[]): number[] {
  const read = messages.map((message) => format.read(message));
  const ends = groupStarts(read).filter(
    (at) => at > 0 && read[at]?.role === "assistant" && read[at - 1]?.role !== "assistant",
  );
  return [...ends, messages.length];
}

/** The first of the largest. */
export function peakOf(points: readonly Point[]): Point {
  return points.reduce((peak, point) => (point.tokens > peak.tokens ? point : peak));
}
