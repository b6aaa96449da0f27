import type { Client, WorkflowHandle } from "@temporalio/client";
import type {
  Agent,
  ConversationRef,
  Decision,
  Input,
  Outcome,
  SendOptions,
} from "@windrow/agent-runtime";
import * as z from "zod";
import { ConversationError } from "./errors.js";
import { follow, type FollowOptions, type StoredEvent } from "./follow.js";
import { INTERRUPT_SIGNAL, WAKE_SIGNAL, WORKFLOW } from "./protocol.js";
import type { Policy, WorkflowInput } from "./protocol.js";
import { workflowIdOf } from "./workflow-id.js";

export interface ClientOptions extends Partial<Policy> {
  /** The workers' agent, on the same store. Here it stores messages, and performs no step. */
  agent: Agent;
  client: Client;
  /** One for each agent. */
  taskQueue: string;
  /** How often `follow` and `result` read the store. Default: 250. */
  pollMs?: number;
}

export interface Started {
  messageId: string;
  /** Give this to `follow`, to get the message and all that comes after it. */
  from: number;
}

export interface ConversationClient {
  /** Stores a message, and has the workers answer it. During a turn, it joins that turn. */
  start(ref: ConversationRef, input: Input, options?: SendOptions): Promise<Started>;
  /** Has the workers perform whatever steps the log leaves due. Safe at any time. */
  resume(ref: ConversationRef): Promise<void>;
  /** Stores a decision on a call that awaits approval, and has the workers go on. Safe to repeat. */
  decide(ref: ConversationRef, id: string, decision: Decision): Promise<void>;
  /** The stored events, each once and in order, until the conversation is at rest. */
  follow(ref: ConversationRef, options?: FollowOptions): AsyncIterable<StoredEvent>;
  /** Waits until the conversation is at rest, and gives how its last turn ended or what it waits for. */
  result(ref: ConversationRef, options?: Pick<FollowOptions, "signal">): Promise<Outcome>;
  /** Ends the turn as `aborted`, at once, and then aborts the steps that are running. */
  cancel(ref: ConversationRef): Promise<void>;
  /** The conversation's workflow, for Temporal's own tools. */
  handle(ref: ConversationRef): Promise<WorkflowHandle>;
}

const positive = z.int32().positive();
const schema = z.strictObject({
  agent: z.object({ perform: z.function() }, "must be what createAgent gives"),
  client: z.object({ workflow: z.object({}) }, "must be a Client of @temporalio/client"),
  taskQueue: z.string().min(1),
  pollMs: positive.default(250),
  maxAttempts: positive.default(10),
  retryDelayMs: positive.default(1000),
  heartbeatTimeoutMs: positive.min(1000).default(20_000),
  stepTimeoutMs: positive.default(3_600_000),
  stepsPerRun: positive.default(200),
});

export function conversationClient(options: ClientOptions): ConversationClient {
  const { agent, client, taskQueue } = options;
  const { pollMs, policy } = settingsOf(options);
  const handle = async (ref: ConversationRef): Promise<WorkflowHandle> =>
    client.workflow.getHandle(await workflowIdOf(taskQueue, checked(ref)));

  async function wake(ref: ConversationRef, messageId?: string): Promise<void> {
    const input: WorkflowInput = { ref: checked(ref), policy };
    await client.workflow.signalWithStart(WORKFLOW, {
      workflowId: await workflowIdOf(taskQueue, ref),
      taskQueue,
      args: [input],
      signal: WAKE_SIGNAL,
      signalArgs: [messageId],
    });
  }

  async function isRunning(ref: ConversationRef): Promise<boolean> {
    const description = await (await handle(ref)).describe().catch(ifNoWorkflow);
    return ["RUNNING", "CONTINUED_AS_NEW"].includes(description?.status.name ?? "");
  }

  const source = { agent, pollMs, isRunning };
  return {
    handle,
    resume: (ref) => wake(ref),
    follow: (ref, options = {}) => follow(source, checked(ref), options),

    async start(ref, input, options = {}) {
      const { from, events } = await agent.store.readLatest(checked(ref));
      const messageId = await agent.send(ref, input, options);
      await wake(ref, messageId).catch(notSignalled(`Message ${messageId}`));
      const earlier = events.findIndex((event) => event.type === "user" && event.id === messageId);
      return { messageId, from: from + (earlier < 0 ? events.length : earlier) };
    },

    async decide(ref, id, decision) {
      await agent.decide(checked(ref), id, decision);
      await wake(ref).catch(notSignalled("The decision"));
    },

    async result(ref, { signal } = {}) {
      for (;;) {
        const { from, events } = await agent.store.readLatest(checked(ref));
        if (events.length === 0) {
          const name = JSON.stringify(ref.conversationId);
          throw new ConversationError("not_found", `There is no conversation ${name}.`);
        }
        for await (const stored of follow(source, ref, { from: from + events.length, signal }))
          void stored;
        // Another message may have come since it was at rest.
        const result = await agent.result(ref);
        if (!result) continue;
        const { usage, usageByModel, ...outcome } = result;
        return outcome;
      }
    },

    async cancel(ref) {
      await agent.stop(checked(ref));
      await (await handle(ref)).signal(INTERRUPT_SIGNAL).catch(ifNoWorkflow);
    },
  };
}

function notSignalled(what: string): (cause: Error) => never {
  return (cause) => {
    const message = `${what} is stored, but Temporal was not told: ${cause.message}. Call resume to go on.`;
    throw new ConversationError("not_signalled", message, { cause });
  };
}

function settingsOf(options: ClientOptions): { pollMs: number; policy: Policy } {
  const { agent, client, taskQueue, pollMs, ...policy } = parsed(schema, options, "options");
  return { pollMs, policy };
}

const id = z.string().refine((text) => text.isWellFormed(), "must be text");
const refSchema = z.object({ tenantId: id, conversationId: id });

/** Drops any other field, which would otherwise be kept in Temporal's history. */
const checked = (ref: ConversationRef): ConversationRef => parsed(refSchema, ref, "conversation");

function parsed<T>(schema: z.ZodType<T>, value: unknown, subject: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0]!;
  throw new ConversationError("invalid_input", `${[subject, ...path].join(".")}: ${message}`);
}

// By name, so that this entry loads nothing of the SDK and works with whichever copy made the client.
function ifNoWorkflow(error: Error): undefined {
  if (error.name !== "WorkflowNotFoundError") throw error;
}
