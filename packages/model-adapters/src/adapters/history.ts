// A history grows at its end, so converting and serialising all of it for each call is wasted work.
// It is cut into steps, each from one assistant turn to the next, and a step's JSON is kept.
import { writeRequest, type Format, type Message } from "@windrow/messages";
import type { ModelRequest } from "../model.js";

export interface Step<Wire> {
  /** What the request holds beside its list: Anthropic's `system`, on the first step. */
  fields: Record<string, unknown>;
  wire: Wire[];
  /** `wire`, without its brackets. */
  json: string;
}

interface KeptStep<Wire> extends Step<Wire> {
  /** All that it was made from, so that an edit in place is noticed. */
  source: unknown[];
  system: string | undefined;
}

/** `fit` makes a step's messages acceptable to one provider. It must not change them in place. */
export function historyWriter<Wire>(
  format: Pick<Format<unknown>, "name" | "write">,
  fit: (wire: Wire[]) => Wire[] = (wire) => wire,
): (request: ModelRequest) => Step<Wire>[] {
  const kept = new WeakMap<Message, KeptStep<Wire>>();

  function write(messages: readonly Message[], system: string | undefined): Step<Wire> {
    const request =
      system === undefined
        ? { messages: format.write(messages) }
        : writeRequest(format, withSystem(system, messages));
    const { messages: list, input, ...fields } = request;
    const wire = fit((list ?? input) as Wire[]);
    return { fields, wire, json: toJson(wire).slice(1, -1) };
  }

  return ({ messages, system = "" }) => {
    const steps: Step<Wire>[] = [];
    for (let start = 0, end; start < messages.length; start = end) {
      end = endOfStep(messages, start);
      const opening = start === 0 ? system : undefined;
      const key = messages[end - 1] as Message;
      let written = kept.get(key);
      if (!written || written.system !== opening || !isSame(written.source, messages, start, end)) {
        const step = messages.slice(start, end);
        if (!standsAlone(step, format.name)) return [write(messages, system)];
        written = { ...write(step, opening), system: opening, source: sourceOf(step) };
        kept.set(key, written);
      }
      // With nothing in the first step, it is the next that opens the conversation.
      if (steps.length === 0 && !written.json) return [write(messages, system)];
      steps.push(written);
    }
    return steps.length > 0 ? steps : [write([], system)];
  };
}

export function withSystem(
  text: string | undefined,
  messages: readonly Message[],
): readonly Message[] {
  return text ? [{ role: "system", parts: [{ type: "text", text }] }, ...messages] : messages;
}

function endOfStep(messages: readonly Message[], start: number): number {
  let end = start + 1;
  for (; end < messages.length; end++) {
    const before = messages[end - 1]?.role;
    if (messages[end]?.role === "assistant" && (before === "user" || before === "tool")) break;
  }
  return end;
}

/**
 * Whether the step is written the same with or without the others. It is not if a call and its result
 * are apart, or if a call came from another API: its id is made unique across the whole history.
 */
function standsAlone(step: Message[], format: string): boolean {
  const open = new Set<string>();
  for (const { parts, native } of step) {
    for (const part of parts) {
      const isCall = part.type === "tool-call" || part.type === "tool";
      if (part.type === "approval" || (isCall && !native?.[format])) return false;
      if (part.type === "tool-call" && !part.providerExecuted) open.add(part.id);
      if (part.type === "tool-result" && !open.delete(part.id)) return false;
    }
  }
  return open.size === 0;
}

function sourceOf(step: Message[]): unknown[] {
  return step.flatMap(({ role, native, parts }) => [
    role,
    native,
    ...parts.flatMap((part) => Object.entries<unknown>({ ...part }).flat()),
  ]);
}

/** Whether `sourceOf` would give the same. It runs on every old step, so it allocates nothing. */
function isSame(
  source: unknown[],
  messages: readonly Message[],
  start: number,
  end: number,
): boolean {
  let at = 0;
  for (let index = start; index < end; index++) {
    const { role, native, parts } = messages[index] as Message;
    if (source[at++] !== role || source[at++] !== native) return false;
    for (const part of parts) {
      for (const key in part) {
        if (source[at++] !== key || source[at++] !== part[key as keyof typeof part]) return false;
      }
    }
  }
  return at === source.length;
}

/** Half a surrogate pair, as a careless cut of a tool's output leaves, makes providers refuse the body. */
export function toJson(value: unknown): string {
  const json = JSON.stringify(value);
  if (!json.includes("\\ud")) return json;
  return JSON.stringify(value, (_, item: unknown) =>
    typeof item === "string" ? item.toWellFormed() : item,
  );
}

/** A request body: `fields`, and last the steps as the list `name`. */
export function writeBody(
  fields: Record<string, unknown>,
  name: string,
  steps: { json: string }[],
): string {
  const pieces = steps.map(({ json }) => json).filter(Boolean);
  // The ends go in before the join, since adding them after it would copy the whole body again.
  const head = `${toJson({ ...fields, [name]: undefined }).slice(0, -1)},"${name}":[`;
  pieces[0] = head + (pieces[0] ?? "");
  pieces[pieces.length - 1] += "]}";
  return pieces.join(",");
}
