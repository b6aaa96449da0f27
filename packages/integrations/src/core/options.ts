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
  "format" | "state" | "system" | "tools" | "summarize" | "signal"
> {
  /** Who writes the recap's prose: `true` for the loop's own model, another model, or a function. */
  summarize?: boolean | Model | Summarize | undefined;
  /** Called before each request to the model. Must not throw. */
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

/** Fails where the integration is set up, and not at some later step. */
export function checkOptions<M, Context>(
  options: SharedOptions<M, unknown> & StorageOptions<Context>,
): void {
  createCompactor({ ...options, summarize: undefined });
  const { key, load, save, onReceipt, memorySize = 0 } = options;
  const refuse = (fault: string): never => {
    throw new InvalidInputError(`options.${fault}`);
  };
  for (const [name, value] of Object.entries({ load, save, onReceipt })) {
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

/** The `summarize` option as a function. `ask` makes one of a model, or of the loop's own. */
export function summarizerOf<Model>(
  summarize: SharedOptions<never, Model>["summarize"],
  ask: (model: Model | undefined) => Summarize,
): Summarize | undefined {
  if (typeof summarize === "function") return summarize as Summarize;
  if (!summarize) return undefined;
  return ask(summarize === true ? undefined : summarize);
}
