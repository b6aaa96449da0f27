import type { Problem } from "@windrow/messages";
import type { Log } from "@windrow/messages/logs";
import { createScale, type Item, type Measured } from "./items.js";
import { replay, type Replay } from "./replay.js";
import { emptyRequest, grow, requestEnds, type Point } from "./timeline.js";

export interface InspectOptions {
  /** Replays the conversation with compaction at this limit. */
  maxTokens?: number | undefined;
  /** Default: exact counts in o200k. */
  count?: ((text: string) => number) | undefined;
  /** What to call `count` in the report. */
  encoding?: string | undefined;
}

export interface Inspection {
  log: Log;
  encoding: string;
  tokens: number;
  /** The system prompt and tool definitions, where the request keeps them apart. */
  apart: Item[];
  messages: Measured[];
  /** Each request, with no compaction. */
  points: Point[];
  problems: Problem[];
  replay: Replay | undefined;
}

export async function inspect(log: Log, options: InspectOptions): Promise<Inspection> {
  const { maxTokens, encoding = options.count ? "the model's own tokens" : "o200k" } = options;
  // A message with three unanswered calls has the same problem three times.
  const found = log.format.check(log.messages);
  const problems = [...new Map(found.map((each) => [JSON.stringify(each), each])).values()];
  const count = options.count ?? (await import("@windrow/tokens/o200k")).countTokens;
  const scale = createScale(log, count);
  const messages = log.messages.map((message) => scale.measure(message));

  const replayed = maxTokens ? await replay(log, messages, scale, maxTokens) : undefined;
  const ends = replayed?.points.map(({ after }) => after) ?? requestEnds(log.format, log.messages);
  let point = emptyRequest(scale);
  const points = ends.map((end) => (point = grow(point, messages.slice(point.after, end), end)));
  const { tokens } = point;
  return {
    log,
    encoding,
    tokens,
    apart: scale.apart,
    messages,
    points,
    problems,
    replay: replayed,
  };
}
