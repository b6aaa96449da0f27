import type { Receipt } from "@windrow/compaction";
import type { RequestPatch } from "@windrow/messages";
import { countOf, formatNumber } from "./numbers.js";
import { safeLine, type Colors } from "./terminal.js";

/** The library's receipt with what the command knows. `--json` prints it as it is. */
export interface CommandReceipt extends Receipt {
  file: string;
  /** The kind of transcript that was read. */
  from: string;
  /** The API that was written, or `recap`. */
  to: string;
  /** `o200k`, or the value of `--tokenizer`. */
  encoding: string;
  model?: string | undefined;
  output?: string | undefined;
  requestPatch?: RequestPatch | undefined;
}

const BAR_WIDTH = 30;

const OWN_TOKENIZER: Record<string, string> = {
  anthropic: "Claude",
  gemini: "Gemini",
  bedrock: "the model",
  ollama: "the model",
};

const STAGES: Record<keyof Receipt["stages"], [name: string, did: (items: number) => string]> = {
  clip: ["Clip", (n) => `${countOf(n, "long text")} shortened`],
  mask: ["Mask", (n) => `${countOf(n, "old result")} replaced by a note or an excerpt`],
  fold: ["Fold", (n) => `${countOf(n, "message")} folded into the recap`],
  staleReasoning: ["Drop", (n) => `${countOf(n, "thinking block")} that the edits made invalid`],
};

const LEDGER: Record<keyof Receipt["ledger"], [one: string, many: string]> = {
  requests: ["message from the user", "messages from the user"],
  todos: ["to-do", "to-dos"],
  skills: ["skill loaded", "skills loaded"],
  changed: ["file changed", "files changed"],
  actions: ["action", "actions"],
  errors: ["error", "errors"],
  read: ["file read", "files read"],
  lookups: ["look-up", "look-ups"],
  commands: ["command run", "commands run"],
  notices: ["notice from the harness", "notices from the harness"],
  remarks: ["remark by the assistant", "remarks by the assistant"],
};

export function renderReceipt(receipt: CommandReceipt, colors: Colors): string {
  const { file, from, to, output } = receipt;
  const route = from === to ? from : `${from} → ${to}`;
  const sections = [
    [`${colors.bold(safeLine(file))} ${colors.dim(`(${route})`)}`],
    sizes(receipt, colors),
    stages(receipt, colors),
    ledger(receipt, colors),
    repairs(receipt),
    [verdict(receipt, colors), ...(output ? [`Wrote ${safeLine(output)}`] : [])],
  ];
  const text = sections.filter((lines) => lines.length > 0).map((lines) => lines.join("\n"));
  return `${text.join("\n\n")}\n`;
}

function row(label: string, figure: string, text: string): string {
  return `  ${label.padEnd(6)} ${figure.padStart(10)}  ${text}`;
}

function sizes(receipt: CommandReceipt, { dim, green, yellow }: Colors): string[] {
  const { tokensBefore, tokensAfter, messagesBefore, messagesAfter, maxTokens } = receipt;
  const scale = BAR_WIDTH / Math.max(tokensBefore, tokensAfter, 1);
  const line = (label: string, tokens: number, messages: number): string => {
    const filled = Math.max(1, Math.round(tokens * scale));
    const paint = tokens > maxTokens ? yellow : green;
    const bar = paint("█".repeat(filled)) + dim("·".repeat(BAR_WIDTH - filled));
    return row(label, formatNumber(tokens), `tokens  ${bar}  ${countOf(messages, "message")}`);
  };
  return [line("Before", tokensBefore, messagesBefore), line("After", tokensAfter, messagesAfter)];
}

function stages({ stages, compacted }: Receipt, { dim }: Colors): string[] {
  return (Object.keys(STAGES) as (keyof typeof STAGES)[]).flatMap((stage) => {
    const [name, did] = STAGES[stage];
    const { items, tokens } = stages[stage];
    const change = `${tokens < 0 ? "+" : "−"}${formatNumber(Math.abs(tokens))}`;
    if (items > 0) return row(name, change, did(items));
    return compacted && stage !== "staleReasoning" ? dim(row(name, "0", "nothing")) : [];
  });
}

function ledger({ ledger, summary, model = "" }: CommandReceipt, { dim }: Colors): string[] {
  const rows = (Object.keys(LEDGER) as (keyof typeof LEDGER)[]).flatMap((kind) => {
    const { kept = 0, omitted = 0, shortened = 0 } = ledger[kind] ?? {};
    if (kept + omitted === 0) return [];
    const losses = [
      ...(shortened > 0 ? [`${formatNumber(shortened)} shortened`] : []),
      ...(omitted > 0 ? [`${formatNumber(omitted)} left out`] : []),
    ];
    const note = losses.length > 0 ? dim(` (${losses.join(", ")})`) : "";
    return row("", formatNumber(kept), LEDGER[kind][kept === 1 ? 0 : 1] + note);
  });
  if (summary.status === "written") {
    rows.push(
      row("", "and", `a summary by ${safeLine(model)}, from ${countOf(summary.calls, "call")}`),
    );
  }
  return rows.length > 0 ? ["  The recap holds", ...rows] : [];
}

function repairs({ repairs }: Receipt): string[] {
  if (repairs.length === 0) return [];
  const counts = new Map<string, number>();
  for (const { code } of repairs) counts.set(code, (counts.get(code) ?? 0) + 1);
  const rows = [...counts].map(([code, n]) =>
    row("", `${formatNumber(n)} ×`, code.replaceAll("-", " ")),
  );
  return ["  Faults in the input, now repaired", ...rows];
}

function verdict(receipt: CommandReceipt, { green }: Colors): string {
  const { compacted, tokensBefore, tokensAfter, maxTokens, encoding } = receipt;
  const limit = countOf(maxTokens, "token");
  const saved = Math.floor(100 * (1 - tokensAfter / tokensBefore));
  const outcome = compacted
    ? `Fits in ${limit}${saved > 0 ? `, ${saved}% smaller` : ""}.`
    : `Already fits in ${limit}.`;
  if (encoding !== "o200k") return `${green(outcome)} Counted with ${safeLine(encoding)}.`;
  const model = OWN_TOKENIZER[receipt.to];
  const caveat = model ? `; ${model}'s own count differs, so leave a margin` : "";
  return `${green(outcome)} Counted exactly in o200k${caveat}.`;
}

/** A file cannot hold a header, and the body's field is refused without it: so neither is written. */
export function describePatch({ headers, body }: RequestPatch): string {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  return (
    "The last tool round keeps thinking that newer Claude models bind to the old history. " +
    `Send it with the header "${lines.join('", "')}" and the fields ${JSON.stringify(body)}.`
  );
}
