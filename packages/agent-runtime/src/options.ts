import {
  countRequest,
  RECALL_TOOL,
  type CompactOptions,
  type createLimits,
} from "@windrow/compaction";
import { DefinitionResolver, type BodyLoader, type Definition } from "@windrow/definitions";
import type { Message } from "@windrow/messages";
import type { Model } from "@windrow/model-adapters";
import type { Counter } from "@windrow/tokens";
import * as z from "zod";
import { AgentError, check } from "./errors.js";
import type { Decision } from "./log/events.js";
import { SKILL_TOOL } from "./skills.js";
import { memoryStore } from "./stores/memory.js";
import type { Store } from "./stores/store.js";
import { prepareTool, type PreparedTool, type Tool, type ToolContext } from "./tools/tool.js";
import { untraced, type Trace } from "./trace.js";
import { createWarner, type WarnOfUnknown } from "./unknown-options.js";

/** Return this from `approve` to end the run, and leave the call waiting for `decide`. */
export const PENDING: unique symbol = Symbol.for("windrow.pending");

type Verdict = Decision | typeof PENDING;

export interface AgentOptions {
  model: Model;
  system?: string | undefined;
  /** By name. */
  tools?: Record<string, Tool> | undefined;
  definitions?: DefinitionOptions | undefined;
  /** Default: a `memoryStore`. */
  store?: Store | undefined;
  /** Asked before each call. Only `true` lets it run; a string tells the model why not. A throw refuses. */
  approve?: ((call: Approval) => Verdict | Promise<Verdict>) | undefined;
  /** The most model calls after a user's message. Default: 100. */
  maxSteps?: number | undefined;
  /** Writes the prose of a recap. Default: `model`. With `false`, a recap is made by extraction alone. */
  summarizer?: Model | false | undefined;
  /** Compacts at this size, where that is less than the window leaves. */
  maxInputTokens?: number | undefined;
  /** A larger result is clipped on arrival. Default: 10,000, and at most a quarter of the room. */
  maxResultTokens?: number | undefined;
  /** Default: compaction's own. Either way, reported usage corrects it. */
  count?: Counter | undefined;
  /** Adds to each user message the removed passages that clearly match it. Default: false. */
  autoRecall?: boolean | undefined;
  /** What `openTelemetry()` of `./otel` gives. */
  trace?: Trace | undefined;
  /** Hears of each option that is ignored, once. Must not throw. Default: `console.warn`. */
  onWarning?: ((warning: string) => void) | undefined;
  /** Passed to `compact`. */
  compaction?:
    | Pick<
        CompactOptions<Message>,
        | "pin"
        | "toolRules"
        | "budgetRatio"
        | "summaryInstructions"
        | "summaryTimeoutMs"
        | "maxSummaryInputTokens"
      >
    | undefined;
}

/** What `loadDefinitions` gives fits here. */
export interface DefinitionOptions {
  /** Of every tenant. */
  definitions: readonly Definition[] | Pick<DefinitionResolver, "resolve">;
  loadBody: BodyLoader;
  /** Lets the model read the files beside a skill that it has loaded. */
  readResource?: ((bodyRef: string, path: string) => string | Promise<string>) | undefined;
  /** The folder that `paths` and the paths in tool lists start from. */
  root?: string | undefined;
  /** Makes `allowedTools` a limit for an inline skill or command too. */
  limitInline?: boolean | undefined;
  /** The most that the list of definitions may take. Default: a tenth of the window. */
  listingTokens?: number | undefined;
}

export interface Approval extends ToolContext {
  /** What `decide` takes. It is the model's id for the call, unless another call may share that. */
  id: string;
  name: string;
  /** Already checked against the tool's schema. */
  input: unknown;
  /** The definitions in force whose `allowedTools` cover this call. */
  expectedBy: string[];
}

/** The options, checked and with their defaults. */
export interface Settings extends Omit<AgentOptions, "tools"> {
  store: Store;
  maxSteps: number;
  tools: Map<string, PreparedTool>;
  resolver: Pick<DefinitionResolver, "resolve">;
  trace: Trace;
  warnOfUnknown: WarnOfUnknown;
  /** The name of our own recall tool, which gives way to one of the app's. */
  recallTool: string;
  /** The limits as they are stated, before anything is learned. */
  bounds: Parameters<typeof createLimits>[0];
  /** What `compact`, `clip`, `recall` and `countRequest` count with. */
  counting: Pick<CompactOptions, "count" | "family" | "model">;
  /** A message's tokens. It counts each message once. */
  sizeOf: (message: Message) => number;
}

const callback = z.custom((value) => typeof value === "function", "must be a function");
const positive = z.int().positive();
const model = z.object(
  { id: z.string(), stream: callback, contextWindow: positive, maxOutputTokens: positive },
  "must be a Model of @windrow/model-adapters",
);
const schema = z.strictObject({
  model,
  system: z.string().optional(),
  tools: z
    .record(z.string(), z.object({ input: z.object({}), run: callback }), "must be tools by name")
    .optional(),
  definitions: z
    .object({
      definitions: z.union([z.array(z.unknown()), z.object({ resolve: callback })]),
      loadBody: callback,
      listingTokens: positive.optional(),
    })
    .optional(),
  store: z.object({ append: callback, read: callback, readLatest: callback }).optional(),
  approve: callback.optional(),
  maxSteps: z.union([positive, z.literal(Infinity)], "must be a positive integer").optional(),
  summarizer: z.union([z.literal(false), model], "must be a Model, or false").optional(),
  maxInputTokens: positive.optional(),
  maxResultTokens: positive.optional(),
  count: callback.optional(),
  autoRecall: z.boolean().optional(),
  trace: callback.optional(),
  onWarning: callback.optional(),
  compaction: z.object({ pin: callback.optional() }).optional(),
});

export function settingsOf(options: AgentOptions): Settings {
  check(schema, options, "options");
  const warnOfUnknown = createWarner(options.onWarning);
  warnOfUnknown(options.definitions, "definitions", "options.definitions");
  warnOfUnknown(options.compaction, "compaction", "options.compaction");
  const hasRecall = Object.hasOwn(options.tools ?? {}, RECALL_TOOL.name);
  const recallTool = hasRecall ? "recall_history" : RECALL_TOOL.name;
  const taken = [recallTool, ...(options.definitions ? [SKILL_TOOL] : [])];
  const tools = Object.entries(options.tools ?? {}).map(([name, tool]) => {
    warnOfUnknown(tool, "tool", `options.tools.${name}`);
    if (/^[\w-]{1,64}$/.test(name) && !taken.includes(name)) return prepareTool(name, tool);
    const rule = `must be 1 to 64 letters, digits, _ or -, and not ${taken.join(" or ")}`;
    throw new AgentError("invalid_input", `options.tools.${name}: a tool's name ${rule}`);
  });
  const { id, family, contextWindow, maxOutputTokens } = options.model;
  const counting = { count: options.count, family, model: id };
  const definitions = options.definitions?.definitions ?? [];
  return {
    ...options,
    store: options.store ?? memoryStore(),
    maxSteps: options.maxSteps ?? 100,
    tools: new Map(tools.map((tool) => [tool.schema.name, tool])),
    resolver: "resolve" in definitions ? definitions : new DefinitionResolver(definitions),
    trace: options.trace ?? untraced,
    warnOfUnknown,
    recallTool,
    bounds: { contextWindow, maxOutputTokens, maxTokens: options.maxInputTokens },
    counting,
    sizeOf: createSizer(counting),
  };
}

function createSizer(counting: Settings["counting"]): Settings["sizeOf"] {
  const sizes = new WeakMap<Message, number>();
  let framing: number | undefined;
  return (message) => {
    framing ??= countRequest([], counting);
    const size = sizes.get(message) ?? countRequest([message], counting) - framing;
    sizes.set(message, size);
    return size;
  };
}
