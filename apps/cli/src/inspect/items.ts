import { countRequest } from "@windrow/compaction";
import type { Message, Part } from "@windrow/messages";
import { stringifyJson, type Log } from "@windrow/messages/logs";
import { findTexts } from "../request.js";

/** What a context is made of, with its name for readers, from the bottom of a chart up. */
export const KINDS = {
  system: "System prompt",
  definitions: "Tool definitions",
  recap: "Recap",
  user: "User",
  assistant: "Assistant",
  reasoning: "Reasoning",
  calls: "Tool calls",
  results: "Tool results",
  media: "Media",
  other: "Other",
} as const;

export type Kind = keyof typeof KINDS;
export type Tally = Partial<Record<Kind, number>>;

/** One part of a message, or something that the request carries beside its messages. */
export interface Item {
  kind: Kind;
  tool?: string | undefined;
  tokens: number;
  text: string;
}

export interface Measured {
  role: Message["role"];
  items: Item[];
  tokens: number;
}

/** Counts as `compact` does, item by item. All items and `framing` add up to the request's count. */
export interface Scale {
  count: (text: string) => number;
  framing: number;
  apart: Item[];
  /** Give it messages in order: a result is named after the last call with its id. */
  measure: (message: unknown) => Measured;
}

export function createScale({ format, system, tools }: Log, countTokens: Scale["count"]): Scale {
  const counted = new Map<string, number>();
  function count(text: string): number {
    const tokens = counted.get(text) ?? countTokens(text);
    counted.set(text, tokens);
    return tokens;
  }
  const options = { format, count };
  const framing = countRequest([], options);
  const alone = (parts: Part[]): number =>
    countRequest([{ role: "user", parts }], { family: format.family, count });
  const bare = alone([]);
  const toolNames = new Map<string, string>();

  function itemsOf(part: Part, role: Message["role"]): Item[] {
    if (part.type === "tool") {
      const { name, input, output } = part;
      const call = { kind: "calls", tool: name, text: input, tokens: count(input) } as const;
      const tokens = alone([part]) - bare - call.tokens;
      return [call, { kind: "results", tool: name, text: output, tokens }];
    }
    if (part.type === "tool-result") {
      const { attachments = [], ...result } = part;
      const tool = part.name ?? toolNames.get(part.id);
      const attached = attachments.flatMap((attachment) => itemsOf(attachment, role));
      return [
        { kind: "results", tool, text: part.output, tokens: alone([result]) - bare },
        ...attached.map((item) => ({ ...item, tool })),
      ];
    }
    if (part.type === "tool-call") toolNames.set(part.id, part.name);
    return [{ ...describe(part, role), tokens: alone([part]) - bare }];
  }

  function measure(message: unknown): Measured {
    const { role, parts } = format.read(message);
    const tokens = countRequest([message], options) - framing;
    const items = parts.flatMap((part) => itemsOf(part, role));
    const [first = { kind: "other", text: "", tokens: 0 } satisfies Item, ...rest] = items;
    // The message's own framing goes with its first item.
    return { role, tokens, items: [{ ...first, tokens: tokens - sumTokens(rest) }, ...rest] };
  }

  const beside = (kind: Kind, field: "system" | "tools", value: unknown): Item => ({
    kind,
    text: (field === "system" && findTexts(value).join("\n\n")) || stringifyJson(value ?? null, 2),
    tokens: countRequest([], { ...options, [field]: value }) - framing,
  });
  const apart = [beside("system", "system", system), beside("definitions", "tools", tools)];
  return { count, framing, apart: apart.filter(({ tokens }) => tokens > 0), measure };
}

function describe(
  part: Exclude<Part, { type: "tool" | "tool-result" }>,
  role: Message["role"],
): Omit<Item, "tokens"> {
  switch (part.type) {
    case "text":
      return { kind: role === "tool" ? "results" : role, text: part.text };
    case "tool-call":
      return { kind: "calls", tool: part.name, text: part.input };
    case "reasoning":
      return { kind: "reasoning", text: part.text || "(encrypted)" };
    case "media":
      return { kind: "media", text: [part.mediaType, part.filename].join(" ").trim() };
    case "approval":
      return { kind: "other", text: part.approved === undefined ? "approval asked" : "approval" };
    case "opaque":
      return { kind: "other", text: stringifyJson(part.value ?? null) };
  }
}

export function sumTokens(items: readonly { tokens: number }[]): number {
  return items.reduce((total, { tokens }) => total + tokens, 0);
}

/** A copy of `tally` with `items` added. */
export function tallied(tally: Tally, items: readonly Item[]): Tally {
  const next = { ...tally };
  for (const { kind, tokens } of items) next[kind] = (next[kind] ?? 0) + tokens;
  return next;
}

/** How the log readers, Claude Code and Codex open a text that has only the role of the user. */
const FROM_HARNESS = /^\s*<(?:harness|system-reminder|environment_context|user_instructions)>/;

export function nameItem({ kind, tool, text }: Omit<Item, "tokens">): string {
  if (kind === "user" && FROM_HARNESS.test(text) && text.trimEnd().endsWith(">")) return "Harness";
  if (!tool) return KINDS[kind];
  return `${tool} ${kind === "calls" ? "call" : kind === "results" ? "result" : "attachment"}`;
}

/** The start of `text`, on one line. */
export function excerptOf(text: string, length: number): string {
  const line = text
    .trimStart()
    .slice(0, length * 10)
    .replace(/\s+/g, " ")
    .trimEnd();
  const characters = [...line.toWellFormed()];
  return characters.length > length
    ? `${characters.slice(0, length - 1).join("")}…`
    : characters.join("");
}
