import { countRequest, RECALL_TOOL } from "@windrow/compaction";
import type { Definition } from "@windrow/definitions";
import type { Message } from "@windrow/messages";
import type { ToolSchema } from "@windrow/model-adapters";
import { createMeter, safeCount, type Meter } from "@windrow/tokens";
import type { Calibration, State } from "../log/events.js";
import type { Log } from "../log/log.js";
import { admit, calibrate } from "../log/state.js";
import type { Settings } from "../options.js";
import type { StepEvent } from "../run-events.js";
import { listingOf } from "../skills.js";
import { skillToolSchema } from "../tools/built-in.js";

/** The meter's prediction is close, but a miss costs a whole request. */
const MARGIN = 0.98;
const LISTING = { share: 0.1, least: 200, most: 2000 };

/** What a step works with. */
export interface Context {
  settings: Settings;
  log: Log;
  signal: AbortSignal;
  maxRetries?: number | undefined;
  emit: (event: StepEvent) => void;
}

/** What each request carries beside its messages. */
export interface Preamble {
  plan: string | undefined;
  definitions: Definition[];
  system: string | undefined;
  tools: ToolSchema[];
  tokens: number;
  hash: number;
}

export interface Window {
  /** In the provider's tokens: all of it, the reply's share, and the input's. */
  size: number;
  reply: number;
  input: number;
  /** The most that we may count in a request. */
  budget: number;
  meter: Meter;
}

/** The state with the messages before `seen` in its view, and the size of the whole request. */
interface Request {
  state: State;
  seen: number;
  counted: number;
}

// So that a step counts only what is new.
const preambles = new WeakMap<Log, Preamble>();
const sizes = new WeakMap<Message, number>();
const requests = new WeakMap<State, Request>();
const windows = new WeakMap<Calibration, Window>();

export function preambleOf({ settings, log }: Pick<Context, "settings" | "log">): Preamble {
  const { plan } = log.state;
  const known = preambles.get(log);
  if (known && known.plan === plan) return known;

  const { model, count } = settings;
  const definitions = settings.resolver.resolve({ tenantId: log.ref.tenantId, plan });
  const share = Math.floor(model.contextWindow * LISTING.share);
  const listing = listingOf(definitions, Math.min(LISTING.most, Math.max(LISTING.least, share)));
  const system = [settings.system, listing].filter(Boolean).join("\n\n") || undefined;
  const tools = [...settings.tools.values()].map(({ schema }) => schema);
  tools.push(RECALL_TOOL);
  if (definitions.length > 0) tools.push(skillToolSchema(settings));
  const tokens = countRequest([], { system, tools, count, family: model.family });
  const hash = hashOf(JSON.stringify([system, tools]));
  const preamble = { plan, definitions, system, tools, tokens, hash };
  preambles.set(log, preamble);
  return preamble;
}

export function sizeOf(message: Message, { count, model: { family } }: Settings): number {
  let size = sizes.get(message);
  if (size === undefined) {
    size = countRequest([message], { count, family }) - countRequest([], { count, family });
    sizes.set(message, size);
  }
  return size;
}

export function nextRequest(context: Pick<Context, "settings" | "log">): Request {
  const { log, settings } = context;
  const known = requests.get(log.state);
  if (known) return known;
  // A fork is answered by a step of its own, and what came after it waits for that.
  const seen = log.state.inbox.find(({ fork }) => fork)?.position ?? log.length;
  const state = admit(log.state, seen);
  let counted = preambleOf(context).tokens;
  for (const message of state.view) counted += sizeOf(message, settings);
  requests.set(log.state, { state, seen, counted });
  return { state, seen, counted };
}

export function windowOf(
  { model, maxInputTokens = Infinity }: Settings,
  state: State,
  calibration = calibrate(state, model.id),
): Window {
  const known = windows.get(calibration);
  if (known) return known;
  const meter = createMeter(safeCount, { state: calibration.meter });
  const size = Math.min(model.contextWindow, calibration.window ?? Infinity);
  const isAsClaimed = size === model.contextWindow && model.maxOutputTokens < size;
  const reply = Math.min(model.maxOutputTokens, isAsClaimed ? Infinity : Math.ceil(size / 4));
  const input = Math.min(Math.floor((size - reply) * MARGIN), maxInputTokens);
  const budget = Math.max(1, Math.min(meter.budget(input), calibration.ceiling ?? Infinity));
  const window = { size, reply, input, budget, meter };
  windows.set(calibration, window);
  return window;
}

/** What the system prompt and tools leave of the budget. */
export function roomOf(context: Context): number {
  return windowOf(context.settings, context.log.state).budget - preambleOf(context).tokens;
}

/** FNV-1a. */
function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}
