import type { Receipt } from "@windrow/compaction";
import type { Message } from "@windrow/messages";
import * as z from "zod";
import { attach, type AttachOptions } from "./attach.js";
import { deleteWithForks } from "./delete.js";
import { createDrivers, keyFor } from "./drivers.js";
import { check, describeFailure, type Failure } from "./errors.js";
import { importHistory, type ImportOptions } from "./import.js";
import { inOrder } from "./in-order.js";
import { decisionEvent } from "./log/approvals.js";
import type { Decision, Outcome } from "./log/events.js";
import { originalMessages } from "./log/messages.js";
import { settingsOf, type AgentOptions } from "./options.js";
import { typed } from "./output.js";
import type { RunEvent, RunResult, StepEvent } from "./run-events.js";
import { startRun, type Lifetime, type Run } from "./run.js";
import { readSchema, type Schema } from "./schemas.js";
import { send, type Input, type SendOptions } from "./send.js";
import { openContext, type Context } from "./steps/context.js";
import { nextSteps, restingOutcome, restingResult, type Step } from "./steps/next.js";
import { drive, performStep, stop } from "./steps/perform.js";
import { refOf, type ConversationRef, type Store } from "./stores/store.js";

/** An id alone names a conversation of the tenant `local`. */
export type Conversation = string | ConversationRef;

export interface RunOptions extends SendOptions, Lifetime {}

export type ResumeOptions = Pick<RunOptions, "signal" | "detach" | "output">;

type Parsed<Given> = Given extends z.core.$ZodType ? z.output<Given> : unknown;

export interface PerformOptions {
  /** Rejects the step and stores nothing more, so that it can be performed again. */
  signal?: AbortSignal | undefined;
  /** 0 leaves the retrying of a model call to the driver. Default: the model's own setting. */
  maxRetries?: number | undefined;
  /** Must not throw. */
  onEvent?: ((event: StepEvent) => void) | undefined;
}

export interface CompactionOptions {
  /** What the summary should keep. */
  instructions?: string | undefined;
  signal?: AbortSignal | undefined;
}

export interface Agent {
  readonly store: Store;
  /** Stores `input` and works until the turn ends. */
  run<Given extends Schema>(
    conversation: Conversation,
    input: Input,
    options?: RunOptions & { output?: Given | undefined },
  ): Run<Parsed<Given>>;
  /** Goes on from the log, as after a crash, an error or a decision. A turn that has ended gives its result again. */
  resume<Given extends Schema>(
    conversation: Conversation,
    options?: ResumeOptions & { output?: Given | undefined },
  ): Run<Parsed<Given>>;
  /** Stores a decision on a call that awaits approval. `resume` then goes on. */
  decide(conversation: Conversation, id: string, decision: Decision): Promise<void>;
  /** The events from a position on, until the conversation is at rest. It runs nothing. */
  attach(conversation: Conversation, options?: AttachOptions): AsyncIterable<RunEvent>;
  /** How the last turn ended or what it waits for, and its whole cost. Undefined while steps are left. */
  result(conversation: Conversation): Promise<RunResult | undefined>;
  /** Makes an existing history the start of a new conversation. */
  import<Wire = Message>(
    conversation: Conversation,
    messages: readonly NoInfer<Wire>[],
    options?: ImportOptions<Wire>,
  ): Promise<void>;
  /** Compacts now. Where calls await their results, it resolves to nothing and happens after them. */
  compact(conversation: Conversation, options?: CompactionOptions): Promise<Receipt | undefined>;
  /** All that was said, in the order in which it was stored, with nothing clipped or folded. */
  history(conversation: Conversation): Promise<Message[]>;
  /** Deletes the conversation and its forks. */
  delete(conversation: Conversation): Promise<void>;

  /** Stores a message without running, and resolves to its id. */
  send(conversation: Conversation, input: Input, options?: SendOptions): Promise<string>;
  /** Makes a compaction the next step that it can be, without running. */
  requestCompaction(conversation: Conversation, instructions?: string): Promise<void>;
  /** The steps that can be performed now, in parallel. None means that the conversation is at rest. */
  next(conversation: Conversation): Promise<Step[]>;
  /** Performs a step, unless it is done or no longer due. Resolves to the next steps. */
  perform(conversation: Conversation, stepId: string, options?: PerformOptions): Promise<Step[]>;
  /** Ends the turn in the log, as `aborted` or, given a failure, as `failed`. */
  stop(conversation: Conversation, failure?: Failure): Promise<void>;
}

const decisionSchema = z.union([z.boolean(), z.string()], "must be true, false or a reason");

export function createAgent(options: AgentOptions): Agent {
  const settings = settingsOf(options);
  const { store, model } = settings;
  const drivers = createDrivers(settings);
  const queue = inOrder();
  const open = async (conversation: Conversation): Promise<Context> =>
    openContext(settings, refOf(conversation));

  function start<Output>(
    conversation: Conversation,
    { output, ...lifetime }: ResumeOptions,
    first?: () => Promise<unknown>,
  ): Run<Output> {
    async function finish(context: Context): Promise<Outcome> {
      try {
        return await drive(context);
      } catch (error) {
        if (context.signal.aborted) return stop(context).then(() => restingOutcome(context));
        // Nobody may be listening, so the log tells whoever attaches later.
        if (lifetime.detach) await stop(context, describeFailure(error));
        throw error;
      }
    }
    return startRun(async (emit, signal) => {
      const ref = refOf(conversation);
      settings.warnOfUnknown(lifetime, "run", "options");
      const checker = output === undefined ? output : readSchema(output, "options.output").checker;
      await first?.();
      const outcome = await drivers.exclusively(ref, { emit, signal }, (context) =>
        settings.trace("run", { ref, model }, (trace) => finish({ ...context, trace, checker })),
      );
      return typed(outcome, checker);
    }, lifetime);
  }

  const agent: Agent = {
    store,
    run: (conversation, input, options = {}) =>
      start(conversation, options, () => agent.send(conversation, input, options)),
    resume: (conversation, options = {}) => start(conversation, options),

    async decide(conversation, id, decision) {
      check(decisionSchema, decision, "decision");
      const { log } = await open(conversation);
      await log.append((state) => decisionEvent(state, { id, decision }));
    },

    async *attach(conversation, options = {}) {
      const ref = refOf(conversation);
      settings.warnOfUnknown(options, "attach", "options");
      // A run that has just been started may still be storing its message.
      await queue(keyFor(ref), async () => {});
      yield* attach(settings, drivers, ref, options);
    },

    result: async (conversation) => restingResult(await open(conversation)),

    async import(conversation, messages, options = {}) {
      settings.warnOfUnknown(options, "import", "options");
      return queue(keyFor(refOf(conversation)), async () =>
        importHistory((await open(conversation)).log, messages, options),
      );
    },

    async compact(conversation, options = {}) {
      settings.warnOfUnknown(options, "compact", "options");
      const { instructions, signal = new AbortController().signal } = options;
      let receipt: Receipt | undefined;
      const emit = (event: StepEvent): void => {
        if (event.type === "compaction") receipt = event.receipt;
      };
      signal.throwIfAborted();
      await agent.requestCompaction(conversation, instructions);
      await drivers.exclusively(refOf(conversation), { emit, signal }, async (context) => {
        for (
          let [step] = nextSteps(context);
          step?.type === "compact";
          [step] = nextSteps(context)
        ) {
          await performStep(context, step);
        }
      });
      return receipt;
    },

    history: async (conversation) => originalMessages(await store.read(refOf(conversation))),

    delete: async (conversation) => deleteWithForks(store, refOf(conversation)),

    send: async (conversation, input, options = {}) =>
      queue(keyFor(refOf(conversation)), async () =>
        send(await open(conversation), input, options),
      ),

    async requestCompaction(conversation, instructions) {
      const { log } = await open(conversation);
      await log.append(() => (log.length > 0 ? { type: "compact", instructions } : undefined));
    },

    next: async (conversation) => nextSteps(await open(conversation)),

    async perform(conversation, stepId, options = {}) {
      settings.warnOfUnknown(options, "perform", "options");
      const { signal, maxRetries, onEvent: emit } = options;
      const context = await openContext(settings, refOf(conversation), {
        signal,
        maxRetries,
        emit,
      });
      const step = nextSteps(context).find(({ id }) => id === stepId);
      if (step) await performStep(context, step);
      return nextSteps(context);
    },

    stop: async (conversation, failure) => stop(await open(conversation), failure),
  };
  return agent;
}
