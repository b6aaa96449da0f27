import { stripVTControlCharacters, styleText } from "node:util";
import type { Receipt } from "@windrow/compaction";
import type { TurnEvent } from "./host.js";

const BAR_WIDTH = 16;
const ARGUMENT_WIDTH = 26;
const LINE_WIDTH = 100;

type Style = Parameters<typeof styleText>[0];
let isMidLine = false;
/** Whether the line that is being written is a gauge, which calls may join but text may not. */
let isGaugeOpen = false;

/** Files and models write what is shown here, and must not be able to steer the terminal. */
function write(text: string, style?: Style): void {
  const plain = stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
  process.stdout.write(style ? styleText(style, plain) : plain);
  if (plain) isMidLine = !plain.endsWith("\n");
}

export function say(text: string, style?: Style): void {
  endLine();
  write(`${text}\n`, style);
}

export function endLine(): void {
  if (isMidLine) write("\n");
  isGaugeOpen = false;
}

function brief(text: string): string {
  const line = text.replace(/\s+/g, " ");
  return line.length > LINE_WIDTH ? `${line.slice(0, LINE_WIDTH - 1).toWellFormed()}…` : line;
}

export function showUser(input: string): void {
  say(`\n> ${brief(input)}`, "bold");
}

export function showReceipt({ tokensBefore, tokensAfter, stages, summary }: Receipt): void {
  const { clip, mask, fold } = stages;
  const work = `${clip.items} clipped, ${mask.items} masked, ${fold.items} folded`;
  say(`  compaction: ${tokensBefore} → ${tokensAfter} tokens (${work})`, "green");
  if (summary.cause) say(`  no summary: ${brief(summary.cause)}`, "yellow");
}

/** A call on one line: its name, and the end of its first argument. */
function describeCall(name: string, input: string): string {
  const first = /:\s*"((?:[^"\\]|\\.){0,500})/.exec(input)?.[1] ?? "";
  const shown = first.length > ARGUMENT_WIDTH ? `…${first.slice(1 - ARGUMENT_WIDTH)}` : first;
  return `${name}(${shown.toWellFormed()})`;
}

/** Each model call is one line: how full the window was, and the tools that it called. */
export function show(event: TurnEvent): void {
  if (event.type === "text") {
    if (isGaugeOpen) endLine();
    write(event.text);
  }
  if (event.type === "tool-call") write(`  ${describeCall(event.name, event.input)}`, "cyan");
  if (event.type === "tool-result" && event.isError) say(`  ${brief(event.output)}`, "red");
  if (event.type === "overflow") say(`  overflow: ${event.message}`, "yellow");
  if (event.type === "compaction") showReceipt(event.receipt);
  if (event.type === "end" && event.reason !== "stop" && !event.pending) {
    say(`  ended: ${event.reason}`, "yellow");
  }
  if (event.type === "usage" && event.source === "model") {
    const { usage, window } = event;
    const filled = Math.min(BAR_WIDTH, Math.ceil((usage.inputTokens / window) * BAR_WIDTH));
    const bar = "█".repeat(filled).padEnd(BAR_WIDTH, "░");
    endLine();
    write(`  ${bar} ${`${usage.inputTokens} / ${window}`.padStart(12)}`, "dim");
    isGaugeOpen = true;
  }
}

export function explain(error: unknown): void {
  say("");
  console.error(stripVTControlCharacters(error instanceof Error ? error.message : String(error)));
}
