import { sum } from "./chat.js";
import type { Fact } from "./facts.js";
import type { Transcript } from "./transcripts.js";

/** The mean share of facts kept, over the transcripts that have any of that kind. `NaN` if none has. */
export function shareKept(
  results: readonly { transcript: Transcript; kept: Fact[] }[],
  kind?: string,
): number {
  const among = (facts: Fact[]): number =>
    facts.filter((fact) => kind === undefined || fact.kind === kind).length;
  const scored = results.filter(({ transcript }) => among(transcript.facts) > 0);
  return mean(scored.map(({ transcript, kept }) => among(kept) / among(transcript.facts)));
}

export const mean = (values: number[]): number => sum(values, (value) => value) / values.length;

export function percent(share: number, digits = 1): string {
  return Number.isNaN(share) ? "–" : `${(share * 100).toFixed(digits)}%`;
}

export const whole = (value: number): string => Math.round(value).toLocaleString("en-US");

export function short(tokens: number): string {
  if (tokens >= 1e6) return `${(tokens / 1e6).toFixed(1)}M`;
  return tokens >= 1000 ? `${Math.round(tokens / 1000)}k` : String(tokens);
}
