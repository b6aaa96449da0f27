import { sum } from "./chat.js";

export const mean = (values: number[]): number => sum(values, (value) => value) / values.length;

export function percent(share: number, digits = 1): string {
  return Number.isNaN(share) ? "–" : `${(share * 100).toFixed(digits)}%`;
}

export const whole = (value: number): string => Math.round(value).toLocaleString("en-US");

export function short(tokens: number): string {
  if (tokens >= 1e6) return `${(tokens / 1e6).toFixed(1)}M`;
  return tokens >= 1000 ? `${Math.round(tokens / 1000)}k` : String(tokens);
}
