import { compact, ContextTooSmallError } from "@windrow/compaction";
import { repairSequence, type Format } from "@windrow/messages";
import type { Log } from "@windrow/messages/logs";
import { createHistorian } from "./history.js";
import type { Addition, Phase, Sent, State } from "./history.js";
import type { Measured, Scale } from "./items.js";
import { emptyRequest, grow, requestEnds, type Point } from "./timeline.js";

export interface Compaction {
  /** The number of the request, from 1, that was over the limit. */
  request: number;
  tokensBefore: number;
  tokensAfter: number;
  /** How many messages it brought into each state. */
  changes: Partial<Record<State, number>>;
}

export interface Replay {
  maxTokens: number;
  points: Point[];
  compactions: Compaction[];
  /** One for each of the log's messages. */
  histories: Phase[][];
  additions: Addition[];
}

/** Runs the log as an agent would have with `compact` before each request. */
export async function replay(
  log: Log,
  originals: Measured[],
  scale: Scale,
  maxTokens: number,
): Promise<Replay> {
  const { system, tools } = log;
  const { messages } = repairSequence(log.format, log.messages);
  const origins = findOrigins(log, originals, messages, scale);
  const options = { format: tracing(log.format, origins), system, tools, count: scale.count };
  const historian = createHistorian(originals);

  let recap: string | undefined;
  function describe(message: unknown): Sent {
    const origin = origins.get(message);
    const isOriginal = origin !== undefined && log.messages[origin] === message;
    const { items } = (isOriginal && originals[origin]) || scale.measure(message);
    return {
      origin,
      items: items.map((item) => (item.text === recap ? { ...item, kind: "recap" } : item)),
      isRepaired: !isOriginal,
    };
  }

  const points: Point[] = [];
  const compactions: Compaction[] = [];
  let view: unknown[] = [];
  let [point, seen] = [emptyRequest(scale), 0];
  for (const end of requestEnds(log.format, messages)) {
    const request = points.length + 1;
    const fresh = messages.slice(seen, (seen = end));
    const added = fresh.map(describe);
    const reach = added.reduce((most, { origin = -1 }) => Math.max(most, origin + 1), point.after);
    const after = end === messages.length ? originals.length : reach;
    for (const message of fresh) view.push(message);
    historian.add(request, added);
    for (const history of historian.histories.slice(point.after, after)) {
      if (history.length === 0) history.push({ from: request, state: "repaired", sent: [] });
    }
    point = grow(point, added, after);

    // A conversation that fits would come back as it is. Not asking keeps the replay linear.
    if (point.tokens > maxTokens) {
      const result = await compact(view, { ...options, maxTokens }).catch((error: unknown) => {
        if (error instanceof ContextTooSmallError) {
          error.message = `at message ${after - 1}: ${error.message}`;
        }
        throw error;
      });
      ({ messages: view, recap } = result);
      const sent = view.map(describe);
      const tokensBefore = point.tokens;
      point = grow(emptyRequest(scale), sent, after);
      const changes = historian.compact(request, sent, recap ?? "");
      compactions.push({ request, tokensBefore, tokensAfter: point.tokens, changes });
    }
    points.push(point);
  }
  const { histories, additions } = historian;
  return { maxTokens, points, compactions, histories, additions };
}

/** The index of each message of the log, and of each that repair made of one: it keeps some text. */
function findOrigins(
  log: Log,
  originals: Measured[],
  repaired: unknown[],
  scale: Scale,
): Map<unknown, number> {
  const origins = new Map(log.messages.map((message, index) => [message, index]));
  const valid = new Set(repaired);
  const replaced = new Map<string, number[]>();
  for (let index = originals.length - 1; index >= 0; index--) {
    if (valid.has(log.messages[index])) continue;
    for (const { text } of originals[index]?.items ?? []) {
      replaced
        .set(text, replaced.get(text) ?? [])
        .get(text)
        ?.push(index);
    }
  }
  const taken = new Set<number | undefined>([undefined]);
  for (const message of repaired.filter((each) => !origins.has(each))) {
    const candidates = scale.measure(message).items.map(({ text }) => replaced.get(text)?.pop());
    const origin = candidates.find((index) => !taken.has(index));
    if (origin !== undefined) origins.set(message, origin);
    taken.add(origin);
  }
  return origins;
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
