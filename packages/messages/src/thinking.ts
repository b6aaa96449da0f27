// Claude 5.1 and later accept a thinking block only after the very messages that it was made for.
import { isFields } from "./fields.js";
import type { Format } from "./format.js";
import type { Part } from "./message.js";

/** What to add to a request. Each field of `body` is merged into the request's field of that name. */
export interface RequestPatch {
  headers: Record<string, string>;
  body: Record<string, unknown>;
}

const BLOCK_BINDING = { block_binding: { prefix_mismatch_behavior: "drop_block" } };

/**
 * Makes Anthropic drop the thinking blocks whose prefix has changed, where it would answer 400.
 * It suits a model that thinks adaptively. `fitThinking` suits it to any model and setting.
 */
export const DROP_STALE_THINKING: RequestPatch = {
  headers: { "anthropic-beta": "thinking-binding-controls-2026-08-01" },
  body: { thinking: { type: "adaptive", ...BLOCK_BINDING } },
};

/** Whether the part is valid only while all that comes before it is unchanged. */
export function isBoundToPrefix(part: Part): boolean {
  return part.type === "reasoning" && part.issuer === "anthropic";
}

export interface ThinkingSettings {
  /** The model's id, in any host's spelling. */
  model?: string | undefined;
  /** The request's own `thinking` field, if it has one. */
  thinking?: unknown;
  /** Set it to false where the patch cannot be sent, as through a gateway of another API. */
  canPatch?: boolean | undefined;
}

const FIRST_VERSION_THAT_BINDS = 5.1;

function claudeVersion(model: string): number | undefined {
  const [, major, minor = 0] = /claude-(?:[a-z]+-)?(\d+)(?:[-.](\d)(?!\d))?/i.exec(model) ?? [];
  return major ? Number(`${major}.${minor}`) : undefined;
}

/** Other makers serve these through Anthropic's API. They bind nothing, and some want it all back. */
const OTHER_MAKERS = /deepseek|kimi|minimax|\bglm|qwen|mimo/i;

/** Whether the model wants all of its earlier thinking back, even after an edit. */
export function needsAllThinking(model = ""): boolean {
  return OTHER_MAKERS.test(model);
}

/** Whether the model may refuse thinking from before an edit. An unknown name may be any Claude. */
export function bindsThinking(model = ""): boolean {
  return !needsAllThinking(model) && (claudeVersion(model) ?? Infinity) >= FIRST_VERSION_THAT_BINDS;
}

/**
 * Suits a compaction's result to one request, and never turns thinking on or off. The result has a
 * `requestPatch` only if the model needs it and takes it, and its `thinking` is then the caller's
 * own with one field added. Where it is needed but cannot be sent, the thinking blocks are left out.
 */
export function fitThinking<Wire, M extends Wire>(
  format: Format<Wire, unknown>,
  result: { messages: readonly M[]; requestPatch?: RequestPatch | undefined },
  { model = "", thinking, canPatch = true }: ThinkingSettings,
): { messages: M[]; requestPatch?: RequestPatch } {
  const { messages, requestPatch } = result;
  const version = claudeVersion(model);
  const own = isFields(thinking) ? thinking : {};
  // Only models that bind nothing take a fixed budget, and they need the last round's thinking back.
  // For a model that is known to bind, the AI SDK turns that setting into adaptive thinking.
  const binds = bindsThinking(model) && (own.type !== "enabled" || version !== undefined);
  if (!requestPatch || !binds) return { messages: [...messages] };

  // The models that bind think adaptively by default. Another name tells nothing of its default.
  const type = own.type ?? (version && "adaptive");
  if (canPatch && type === "adaptive") {
    const body = { ...requestPatch.body, thinking: { ...own, type, ...BLOCK_BINDING } };
    return { messages: [...messages], requestPatch: { ...requestPatch, body } };
  }
  return { messages: messages.flatMap((message) => withoutThinking(format, message) as M[]) };
}

function withoutThinking<Wire>(format: Format<Wire, unknown>, wire: Wire): unknown[] {
  const message = format.read(wire);
  if (!message.parts.some(isBoundToPrefix)) return [wire];
  const edited = { ...message, parts: message.parts.filter((part) => !isBoundToPrefix(part)) };
  if (edited.parts.length === 0) return [];
  return format.replace ? [format.replace(wire, edited)] : format.write([edited]);
}
