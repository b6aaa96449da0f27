import type { ProxyEvent } from "@windrow/proxy";
import { countOf, formatNumber } from "../numbers.js";
import { colorsFor, safeLine } from "../terminal.js";

/** A store or an upstream that is down fails for every request, and one line says so. */
const REPEAT_AFTER_MS = 10_000;

/** Writes a line to standard error for each event. */
export function createLog(): (event: ProxyEvent) => void {
  const colors = colorsFor(process.stderr);
  const lastFailure = new Map<string, number>();
  return (event) => {
    const now = new Date();
    if (event.type === "store-error" || event.type === "upstream-error") {
      if (now.getTime() < (lastFailure.get(event.type) ?? 0) + REPEAT_AFTER_MS) return;
      lastFailure.set(event.type, now.getTime());
    }
    const subject = "conversation" in event ? `${event.conversation} ${event.model}  ` : "";
    const lead = colors.dim(safeLine(`${now.toTimeString().slice(0, 8)}  ${subject}`));
    const paint = event.type === "compaction" ? String : colors.yellow;
    process.stderr.write(`${lead}${paint(safeLine(describe(event)))}\n`);
  };
}

function describe(event: ProxyEvent): string {
  switch (event.type) {
    case "compaction": {
      const { tokensBefore, tokensAfter, stages, summary } = event.receipt;
      const work = [
        stages.fold.items > 0 && `${countOf(stages.fold.items, "message")} folded`,
        stages.mask.items > 0 && `${formatNumber(stages.mask.items)} masked`,
        stages.clip.items > 0 && `${formatNumber(stages.clip.items)} clipped`,
        summary.status === "written" && "summary written",
        summary.status === "failed" && `no summary: ${summary.cause}`,
      ];
      const sizes = `compacted ${formatNumber(tokensBefore)} → ${formatNumber(tokensAfter)} tokens`;
      return [sizes, ...work].filter(Boolean).join(", ");
    }
    case "overflow":
      return `too long for the upstream, ${event.isRetried ? "trying with less" : "giving up"}`;
    case "warning":
    case "upstream-error":
      return event.reason;
    case "skipped":
      return `not compacted: ${event.reason}`;
    case "refused":
      return `refused a request: ${event.reason}`;
    case "store-error":
      return `the state store failed, so memory serves alone: ${event.reason}`;
  }
}
