import { countText, measure } from "./count.js";
import type { Prompt, Reply } from "./types.js";
import type { Answer } from "./wire.js";

export interface Limits {
  input: Pick<Answer["usage"], "input" | "read" | "written">;
  maxOutputTokens: number;
  /** What the input leaves of the window. */
  room: number;
  multiplier: number;
}

/** Cuts a scripted reply off where the output limit or the window ends. */
export function toAnswer(
  reply: Reply,
  { input, maxOutputTokens, room, multiplier }: Limits,
): Answer {
  const limit = Math.min(maxOutputTokens, room);
  let output = 0;
  let cut = false;
  function take(text: string): string {
    const tokens = Math.ceil(countText(text) * multiplier);
    const taken = Math.min(tokens, limit - output);
    output += taken;
    if (taken === tokens) return text;
    cut = true;
    return text.slice(0, Math.floor((text.length * taken) / tokens)).toWellFormed();
  }

  const reasoning = reply.reasoning === undefined ? undefined : take(reply.reasoning);
  const reasoningTokens = output;
  const text = take(reply.text ?? "");
  const calls = (reply.calls ?? []).flatMap(({ name, input = {}, arguments: json }) =>
    take(name) === name ? { name, arguments: take(json ?? JSON.stringify(input)) } : [],
  );
  const whole = reply.refusal ? "refusal" : calls.length ? "calls" : "end";
  return {
    text,
    reasoning,
    redactedReasoning: !!reply.redactedReasoning,
    calls,
    stop: !cut ? whole : room < maxOutputTokens ? "window" : "length",
    usage: { ...input, output, reasoning: reasoningTokens },
  };
}

/** Drops the oldest steps until the rest fits, or only the last is left. */
export function truncate(prompt: Prompt, window: number, multiplier: number): Prompt {
  const { prefixes, total } = measure(prompt, multiplier);
  const tools = prefixes[0] ?? 0;
  const first = prefixes.findIndex((tokens) => total - (tokens - tools) < window);
  const last = prompt.steps.length - 1;
  return { ...prompt, steps: prompt.steps.slice(first < 0 ? last : Math.min(first, last)) };
}
