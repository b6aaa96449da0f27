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
    for (const step of splitSteps(messages)) {
      const opening = steps.length === 0 ? system : undefined;
      const source = sourceOf(step, opening);
      const key = step.at(-1) as Message;
      let written = kept.get(key);
      if (!written || !isSame(written.source, source)) {
        if (!standsAlone(step, format.name)) return [write(messages, system)];
        kept.set(key, (written = { ...write(step, opening), source }));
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

function splitSteps(messages: readonly Message[]): Message[][] {
  const steps: Message[][] = [];
  let previous: Message | undefined;
  for (const message of messages) {
    const followsInput = previous?.role === "user" || previous?.role === "tool";
    if (!previous || (followsInput && message.role === "assistant")) steps.push([message]);
    else steps.at(-1)?.push(message);
    previous = message;
  }
  return steps;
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

function sourceOf(step: Message[], system: string | undefined): unknown[] {
  const source: unknown[] = [system];
  for (const { role, native, parts } of step) {
    source.push(role, native);
    for (const part of parts)
      for (const key in part) source.push(key, part[key as keyof typeof part]);
  }
  return source;
}

function isSame(a: unknown[], b: unknown[]): boolean {
  return a.length === b.length && a.every((value, index) => value === b[index]);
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
  const list = steps.map(({ json }) => json).filter(Boolean);
  return `${toJson({ ...fields, [name]: undefined }).slice(0, -1)},"${name}":[${list.join(",")}]}`;
}
