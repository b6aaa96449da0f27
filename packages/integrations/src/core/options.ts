import {
  createCompactor,
  InvalidInputError,
  type CompactorOptions,
  type CompactorState,
  type Receipt,
  type Summarize,
} from "@windrow/compaction";

/** The compactor's options, less those that the framework supplies. */
export interface SharedOptions<M, Model> extends Omit<
  CompactorOptions<M>,
  | "format"
  | "state"
  | "system"
  | "tools"
  | "summarize"
  | "summarizeInContext"
  | "onState"
  | "canPatch"
  | "signal"
> {
  /** Who writes the recap's summary: `true` for the loop's own model, another model, or a function. */
  summarize?: boolean | Model | Summarize | undefined;
  /**
   * Is given each summary that is written ahead, so that a serverless host lets it finish. The
   * promise never rejects. Giving this option turns `summarizeAhead` on.
   */
  waitUntil?: ((promise: Promise<void>) => void) | undefined;
  /** Called before each request. Must not throw. Without it, warnings go to `console.warn`. */
  onReceipt?: ((receipt: Receipt, conversation: { key: string | undefined }) => void) | undefined;
  /** The most JSON, in characters, to remember of all conversations. Default: 32 million. */
  memorySize?: number | undefined;
}

type Saved = CompactorState | null | undefined;

export interface StorageOptions<Context> {
  /** Names the conversation. Without a key it is recognised by its messages, in memory. */
  key?: string | ((context: Context) => string | undefined) | undefined;
  /** What `save` was last given for this key, if anything. If it throws, the step fails. */
  load?: ((key: string) => Saved | PromiseLike<Saved>) | undefined;
  /** Stores plain JSON, and is awaited. If it throws, the step fails. */
  save?: ((key: string, state: CompactorState) => unknown) | undefined;
}

const OWN_OPTIONS = new Set([
  "summarize",
  "waitUntil",
  "onReceipt",
  "memorySize",
  "key",
  "load",
  "save",
]);

/** All but our own options. A misspelt one goes on to the compactor, which warns of it. */
export function compactorOptions<M>(options: SharedOptions<M, unknown>): CompactorOptions<M> {
  const entries = Object.entries(options).filter(([name]) => !OWN_OPTIONS.has(name));
  return Object.fromEntries(entries) as unknown as CompactorOptions<M>;
}

/** Fails where the integration is set up, and not at some later step. */
export function checkOptions<M, Context>(
  options: SharedOptions<M, unknown> & StorageOptions<Context>,
): void {
  createCompactor(compactorOptions(options));
  const { key, load, save, onReceipt, waitUntil, memorySize = 0 } = options;
  const refuse = (fault: string): never => {
    throw new InvalidInputError(`options.${fault}`);
  };
  for (const [name, value] of Object.entries({ load, save, onReceipt, waitUntil })) {
    if (value !== undefined && typeof value !== "function") refuse(`${name} must be a function`);
  }
  if (!load !== !save) refuse("load and options.save must be given together");
  if (load && key === undefined) refuse("key must name the conversation, for load and save");
  if (!(Number.isInteger(memorySize) && memorySize >= 0)) {
    refuse("memorySize must be an integer, 0 or more");
  }
  if (typeof key !== "function") checkedKey(key);
}

export function checkedKey(key: unknown): string | undefined {
  if (key === undefined || (typeof key === "string" && key !== "")) return key;
  throw new InvalidInputError("options.key must give a string that is not empty, or undefined");
}

/** A switch read from the environment is a string, which a framework would take for a model's name. */
export function isMistypedSwitch(summarize: unknown): boolean {
  return (
    typeof summarize === "number" ||
    (typeof summarize === "string" && /^(?:true|false|[01])$/i.test(summarize))
  );
}
