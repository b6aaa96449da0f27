import type { Receipt } from "@windrow/compaction";
import type { Message } from "@windrow/messages";
import { oneDriverEach } from "./drivers.js";
import { AgentError, type Failure } from "./errors.js";
import { inOrder } from "./in-order.js";
import { openLog, type Log } from "./log/log.js";
import { originalMessages } from "./log/messages.js";
import { settingsOf, type AgentOptions } from "./options.js";
import type { StepEvent } from "./run-events.js";
import { startRun, type Run } from "./run.js";
import { send, type Input, type SendOptions } from "./send.js";
import { rootOf } from "./steps/fork.js";
import { nextSteps, type Step } from "./steps/next.js";
import { drive, performStep, stop } from "./steps/perform.js";
import { refOf, type ConversationRef, type Store } from "./stores/store.js";

/** An id alone names a conversation of the tenant `local`. */
export type Conversation = string | ConversationRef;

export interface RunOptions extends SendOptions {
  /** Ends the run with the reason `aborted`. */
  signal?: AbortSignal | undefined;
}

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
  run(conversation: Conversation, input: Input, options?: RunOptions): Run;
  /** Goes on from the log, as after a crash or an error. A turn that has ended gives its result again. */
  resume(conversation: Conversation, options?: Pick<RunOptions, "signal">): Run;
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

export function createAgent(options: AgentOptions): Agent {
  const settings = settingsOf(options);
  const { store } = settings;
  const exclusively = oneDriverEach();
  const queue = inOrder();
  const open = async (conversation: Conversation): Promise<Log> =>
    openLog(store, refOf(conversation));

  function start(
    conversation: Conversation,
    signal?: AbortSignal,
    first?: () => Promise<unknown>,
  ): Run {
    return startRun(async (emit, signal) => {
      const ref = refOf(conversation);
      await first?.();
      return exclusively(ref, { emit, signal }, async (shared) => {
        const context = { settings, log: await open(ref), ...shared };
        await drive(context).catch((error: unknown) => {
          if (!shared.signal.aborted) throw error;
          return stop(context);
        });
        const { outcome } = context.log.state;
        if (outcome) return outcome;
        const name = JSON.stringify(ref.conversationId);
        throw new AgentError("invalid_input", `There is no conversation ${name} to resume.`);
      });
    }, signal);
  }

  const agent: Agent = {
    store,
    run: (conversation, input, { signal, ...options } = {}) =>
      start(conversation, signal, () => agent.send(conversation, input, options)),
    resume: (conversation, { signal } = {}) => start(conversation, signal),

    async compact(conversation, { instructions, signal = new AbortController().signal } = {}) {
      let receipt: Receipt | undefined;
      const emit = (event: StepEvent): void => {
        if (event.type === "compaction") receipt = event.receipt;
      };
      signal.throwIfAborted();
      await agent.requestCompaction(conversation, instructions);
      await exclusively(refOf(conversation), { emit, signal }, async (shared) => {
        const context = { settings, log: await open(conversation), ...shared };
        const [step] = nextSteps(context);
        if (step?.type === "compact") await performStep(context, step);
      });
      return receipt;
    },

    history: async (conversation) => originalMessages(await store.read(refOf(conversation))),

    async delete(conversation) {
      const ref = refOf(conversation);
      for (const conversationId of await store.list(ref.tenantId)) {
        const isFork =
          conversationId !== ref.conversationId && rootOf(conversationId) === ref.conversationId;
        if (isFork) await store.delete({ ...ref, conversationId });
      }
      await store.delete(ref);
    },

    send: async (conversation, input, options = {}) =>
      queue(JSON.stringify(refOf(conversation)), async () =>
        send(settings, await open(conversation), input, options),
      ),

    async requestCompaction(conversation, instructions) {
      const log = await open(conversation);
      await log.append(() => (log.length > 0 ? { type: "compact", instructions } : undefined));
    },

    next: async (conversation) => nextSteps({ settings, log: await open(conversation) }),

    async perform(conversation, stepId, options = {}) {
      const { signal = new AbortController().signal, maxRetries, onEvent = () => {} } = options;
      const context = {
        settings,
        log: await open(conversation),
        signal,
        maxRetries,
        emit: onEvent,
      };
      const step = nextSteps(context).find(({ id }) => id === stepId);
      if (step) await performStep(context, step);
      return nextSteps(context);
    },

    stop: async (conversation, failure) =>
      stop({ settings, log: await open(conversation) }, failure),
  };
  return agent;
}
