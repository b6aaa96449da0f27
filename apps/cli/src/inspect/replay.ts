import { compact, ContextTooSmallError } from "@windrow/compaction";
import { repairSequence, type Format } from "@windrow/messages";
import type { Log } from "@windrow/messages/logs";
import { tallied, tokensOf, type Item, type Measured, type Scale } from "./items.js";
import { requestEnds, type Point } from "./timeline.js";

export const FATES = ["kept", "clipped", "masked", "folded", "repaired"] as const;
export type Fate = (typeof FATES)[number];

/** What became of one message by the last request, and how it was sent if it was changed. */
export interface Outcome {
  fate: Fate;
  sent?: Measured | undefined;
}

export interface Replay {
  maxTokens: number;
  points: Point[];
  compactions: number;
  /** One for each of the log's messages. */
  outcomes: Outcome[];
  recap: string | undefined;
}

/** `format`, noting which of the log's messages each edited copy stems from. */
function tracing(format: Format<unknown>, origins: Map<unknown, number>): Format<unknown> {
  return {
    ...format,
    replace(message, edited) {
      const copy = format.replace ? format.replace(message, edited) : format.write([edited])[0];
      const origin = origins.get(message);
      if (origin !== undefined) origins.set(copy, origin);
      return copy;
    },
  };
}

/** Runs the log as an agent would have with `compact` before each request. */
export async function replay(
  log: Log,
  originals: Measured[],
  scale: Scale,
  maxTokens: number,
): Promise<Replay> {
  const { system, tools } = log;
  const origins = new Map(log.messages.map((message, index) => [message, index]));
  const options = { format: tracing(log.format, origins), system, tools, count: scale.count };
  const { messages } = repairSequence(log.format, log.messages);
  const known = new Map(log.messages.map((message, index) => [message, originals[index]]));

  let view: unknown[] = [];
  let recap: string | undefined;
  const empty = {
    tokens: scale.framing + tokensOf(scale.apart),
    kinds: tallied({}, scale.apart),
  };
  function itemsOf(message: unknown): Item[] {
    const { items } = known.get(message) ?? scale.measure(message);
    return items.map((item) => (item.text === recap ? { ...item, kind: "recap" } : item));
  }
  function grown(size: typeof empty, added: unknown[]): typeof empty {
    const items = added.flatMap(itemsOf);
    return { tokens: size.tokens + tokensOf(items), kinds: tallied(size.kinds, items) };
  }

  const points: Point[] = [];
  let [size, seen, after, compactions] = [empty, 0, 0, 0];
  for (const end of requestEnds(log.format, messages)) {
    const added = messages.slice(seen, end);
    for (const message of added) {
      view.push(message);
      after = Math.max(after, (origins.get(message) ?? -1) + 1);
    }
    [size, seen] = [grown(size, added), end];
    // A conversation that fits would come back as it is. Not asking keeps the replay linear.
    if (size.tokens > maxTokens) {
      const result = await compact(view, { ...options, maxTokens }).catch((error: unknown) => {
        if (error instanceof ContextTooSmallError) {
          error.message = `at message ${after - 1}: ${error.message}`;
        }
        throw error;
      });
      ({ messages: view, recap } = result);
      size = grown(empty, view);
      compactions++;
    }
    points.push({ after, ...size });
  }

  const valid = new Set(messages);
  const last = new Map(view.map((message) => [origins.get(message), message]));
  const outcomes = originals.map((original, index): Outcome => {
    const [given, sent] = [log.messages[index], last.get(index)];
    if (!valid.has(given)) return { fate: "repaired" };
    if (sent === given) return { fate: "kept" };
    // With no recap, a message can be gone only because it held nothing but stale thinking.
    if (!sent) return { fate: recap === undefined ? "clipped" : "folded" };
    const measured = scale.measure(sent);
    return { fate: masksIn(measured) > masksIn(original) ? "masked" : "clipped", sent: measured };
  });
  return { maxTokens, points, compactions, outcomes, recap };
}

/** How a mask begins is a stored format of `@windrow/compaction`. */
function masksIn({ items }: Measured): number {
  return items.filter(({ text }) => /^\[windrow v\d+: [^\n]*? masked, /.test(text)).length;
}
