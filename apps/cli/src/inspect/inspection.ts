import type { Problem } from "@windrow/messages";
import type { Log, LogKind } from "@windrow/messages/logs";
import { createScale, excerptOf, tallied, tokensOf } from "./items.js";
import type { Item, Kind, Measured, Tally } from "./items.js";
import { FATES, replay, type Fate, type Replay } from "./replay.js";
import { peakOf, requestEnds, type Point } from "./timeline.js";

const LARGEST = 10;
const EXCERPT_LENGTH = 80;

export interface Inspection {
  log: Log;
  tokens: number;
  /** The system prompt and tool definitions, where the request keeps them apart. */
  apart: Item[];
  messages: Measured[];
  /** Each request, with no compaction. */
  points: Point[];
  problems: Problem[];
  replay: Replay | undefined;
}

export interface ToolFigures {
  name: string;
  calls: number;
  inputTokens: number;
  outputTokens: number;
}

/** What the terminal shows, and `--json` prints. */
export interface Figures {
  kind: LogKind;
  encoding: "o200k";
  tokens: number;
  messages: number;
  kinds: { kind: Kind; tokens: number }[];
  tools: ToolFigures[];
  largest: (Omit<Item, "text"> & { index: number | undefined; excerpt: string })[];
  problems: Problem[];
  compaction: CompactionFigures | undefined;
  warnings: string[];
}

export interface CompactionFigures {
  maxTokens: number;
  requests: number;
  compactions: number;
  largestRequest: number;
  lastRequest: number;
  fates: Record<Fate, number>;
}

export async function inspect(log: Log, maxTokens: number | undefined): Promise<Inspection> {
  // A message with three unanswered calls has the same problem three times.
  const found = log.format.check(log.messages);
  const problems = [...new Map(found.map((each) => [JSON.stringify(each), each])).values()];
  const scale = createScale(log);
  const messages = log.messages.map((message) => scale.measure(message));

  const { apart, framing } = scale;
  let point: Point = { after: 0, tokens: framing + tokensOf(apart), kinds: tallied({}, apart) };
  const points = requestEnds(log.format, log.messages).map((after) => {
    const items = messages.slice(point.after, after).flatMap(({ items }) => items);
    point = { after, tokens: point.tokens + tokensOf(items), kinds: tallied(point.kinds, items) };
    return point;
  });
  const replayed = maxTokens ? await replay(log, messages, scale, maxTokens) : undefined;
  return { log, tokens: point.tokens, apart, messages, points, problems, replay: replayed };
}

export function figuresOf(inspection: Inspection): Figures {
  const { log, tokens, apart, messages, problems, replay } = inspection;
  const items = [
    ...apart.map((item) => ({ ...item, index: undefined })),
    ...messages.flatMap(({ items }, index) => items.map((item) => ({ ...item, index }))),
  ];
  return {
    kind: log.kind,
    encoding: "o200k",
    tokens,
    messages: messages.length,
    kinds: kindsOf(tallied({}, items)),
    tools: toolsOf(items),
    largest: items
      .toSorted((a, b) => b.tokens - a.tokens)
      .slice(0, LARGEST)
      .map(({ text, ...item }) => ({ ...item, excerpt: excerptOf(text, EXCERPT_LENGTH) })),
    problems,
    compaction: replay && compactionOf(replay),
    warnings: log.warnings,
  };
}

function kindsOf(tally: Tally): Figures["kinds"] {
  return Object.entries(tally)
    .map(([kind, tokens]) => ({ kind: kind as Kind, tokens }))
    .sort((a, b) => b.tokens - a.tokens);
}

export const toolTokens = (tool: ToolFigures): number => tool.inputTokens + tool.outputTokens;

function toolsOf(items: Item[]): ToolFigures[] {
  const tools = new Map<string, ToolFigures>();
  for (const { kind, tool: name, tokens } of items) {
    if (name === undefined) continue;
    const tool = tools.get(name) ?? { name, calls: 0, inputTokens: 0, outputTokens: 0 };
    tools.set(name, tool);
    if (kind === "calls") tool.calls++;
    tool[kind === "calls" ? "inputTokens" : "outputTokens"] += tokens;
  }
  return [...tools.values()].sort((a, b) => toolTokens(b) - toolTokens(a));
}

function compactionOf({ maxTokens, points, compactions, outcomes }: Replay): CompactionFigures {
  const fates = FATES.map((fate) => [fate, outcomes.filter((each) => each.fate === fate).length]);
  return {
    maxTokens,
    requests: points.length,
    compactions,
    largestRequest: peakOf(points).tokens,
    lastRequest: points.at(-1)?.tokens ?? 0,
    fates: Object.fromEntries(fates) as Record<Fate, number>,
  };
}

export function shareOf(tokens: number, total: number): string {
  const percent = (100 * tokens) / total;
  return percent < 1 ? "<1%" : `${Math.round(percent)}%`;
}
