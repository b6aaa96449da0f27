import type { Problem } from "@windrow/messages";
import type { LogKind } from "@windrow/messages/logs";
import type { State } from "./history.js";
import type { Inspection } from "./inspection.js";
import { excerptOf, nameItem, sumTokens, tallied, type Item, type Kind } from "./items.js";
import type { Compaction, Replay } from "./replay.js";
import { peakOf } from "./timeline.js";

const LARGEST = 10;
const EXCERPT_LENGTH = 80;

export interface ToolFigures {
  name: string;
  calls: number;
  inputTokens: number;
  outputTokens: number;
}

/** A message, or what a request carries beside them, described by its largest item. */
export interface Ranked extends Omit<Item, "text"> {
  name: string;
  index: number | undefined;
  /** Which of the message's items that is. */
  item: number;
  excerpt: string;
}

/** What the terminal shows, and `--json` prints. */
export interface Figures {
  kind: LogKind;
  encoding: string;
  tokens: number;
  messages: number;
  kinds: { kind: Kind; tokens: number }[];
  tools: ToolFigures[];
  largest: Ranked[];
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
  /** How the messages stand in the last request. */
  fates: Record<"kept" | "clipped" | "masked" | "folded" | "repaired", number>;
  /** How many of the folded ones its recap quotes. */
  quoted: { whole: number; inPart: number };
  list: Omit<Compaction, "changes">[];
}

export function gatherFigures(inspection: Inspection): Figures {
  const { log, encoding, tokens, apart, messages, problems, replay } = inspection;
  const items = [...apart, ...messages.flatMap(({ items }) => items)];
  return {
    kind: log.kind,
    encoding,
    tokens,
    messages: messages.length,
    kinds: Object.entries(tallied({}, items))
      .map(([kind, tokens]) => ({ kind: kind as Kind, tokens }))
      .sort((a, b) => b.tokens - a.tokens),
    tools: rankTools(items),
    largest: rankMessages(inspection),
    problems,
    compaction: replay && summarizeReplay(replay),
    warnings: log.warnings,
  };
}

function rankMessages({ apart, messages }: Inspection): Ranked[] {
  return [
    ...apart.map((item) => ({ items: [item], index: undefined })),
    ...messages.map(({ items }, index) => ({ items, index })),
  ]
    .map((message) => ({ ...message, tokens: sumTokens(message.items) }))
    .sort((a, b) => b.tokens - a.tokens)
    .slice(0, LARGEST)
    .map(({ items, index, tokens }) => {
      const main = items.reduce((a, b) => (b.tokens > a.tokens ? b : a));
      const { kind, tool, text } = main;
      const excerpt = excerptOf(text, EXCERPT_LENGTH);
      return {
        kind,
        tool,
        name: nameItem(main),
        tokens,
        index,
        item: items.indexOf(main),
        excerpt,
      };
    });
}

export const toolTokens = (tool: ToolFigures): number => tool.inputTokens + tool.outputTokens;

function rankTools(items: Item[]): ToolFigures[] {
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

function summarizeReplay({ maxTokens, points, compactions, histories }: Replay): CompactionFigures {
  const count = (state: State): number =>
    histories.filter((history) => history.at(-1)?.state === state).length;
  const quoted = { whole: count("quoted"), inPart: count("partly") };
  return {
    maxTokens,
    requests: points.length,
    compactions: compactions.length,
    largestRequest: peakOf(points).tokens,
    lastRequest: points.at(-1)?.tokens ?? 0,
    fates: {
      kept: count("kept"),
      clipped: count("clipped") + count("unreasoned"),
      masked: count("masked"),
      folded: quoted.whole + quoted.inPart + count("gone"),
      repaired: count("repaired"),
    },
    quoted,
    list: compactions.map(({ changes, ...sizes }) => sizes),
  };
}

export function formatShare(tokens: number, total: number): string {
  const percent = (100 * tokens) / total;
  return percent < 1 ? "<1%" : `${Math.round(percent)}%`;
}
