import type { MediaPart } from "@windrow/messages";
import { recordUsage } from "../ask.js";
import { describeFailure } from "../errors.js";
import { decisionOn, pendingCalls } from "../log/approvals.js";
import type { EventBody, Held, Outcome, Skill } from "../log/events.js";
import type { Result } from "../log/messages.js";
import type { StepEvent } from "../run-events.js";
import { appendOnce } from "../send.js";
import { openContext, within, type Context } from "./context.js";

const MAX_DEPTH = 3;
/** Faults of the fork's own conversation, which must not stop its parent for ever. */
const OWN_FAULTS = ["context_too_small", "context_overflow", "content_filter", "invalid_request"];

/** Performs a conversation's steps until there are none. */
export type Drive = (context: Context) => Promise<Outcome>;

/** The calls that a step cannot go on without. */
export type Waiting = Pick<Held, "calls">;

/** A fork, at any depth, is named after the conversation that the user began. */
export function forkId(parentId: string, key: string): string {
  return `${parentId.replace(/\/fork-[\da-f-]{36,50}$/, "")}/fork-${key}`;
}

/** Runs `skill` in a conversation of its own. The same `key` resumes it, so this is safe to repeat. */
export async function runFork(
  context: Context,
  fork: { skill: Skill; task: string; key: string; media?: MediaPart[] },
  drive: Drive,
): Promise<Result | Waiting> {
  const { skill, task, key, media = [] } = fork;
  const { ref, state } = context.log;
  const failed = (why: string): Result => ({
    output: `${skill.slug} did not finish: ${why}`,
    isError: true,
  });
  if (state.depth >= MAX_DEPTH) return failed(`forks nest at most ${MAX_DEPTH} deep.`);

  const conversationId = forkId(ref.conversationId, key);
  const recorded: Promise<void>[] = [];
  function emit({ position, ...event }: StepEvent): void {
    if (event.type !== "usage") {
      return context.emit({ type: "fork", name: skill.slug, id: conversationId, event });
    }
    const recording = recordUsage(context, "fork", event.model ?? "", event);
    // A failure is thrown once the fork is over.
    recording.catch(() => {});
    recorded.push(recording);
  }
  const { settings, signal, maxRetries } = context;
  const inner = await openContext(
    settings,
    { ...ref, conversationId },
    { emit, signal, maxRetries },
  );
  const { log } = inner;
  const texts = [task, skill.text].map((text) => ({ type: "text" as const, text }));
  await appendOnce(log, {
    type: "user",
    id: key,
    message: { role: "user", parts: [...texts, ...media] },
    plan: state.plan,
    unlocked: state.unlocked,
    skill,
    inherited: { toolLists: state.toolLists, depth: state.depth + 1 },
  });
  // People decide on the conversation that they know, and each decision is handed down from there.
  for (const { id } of pendingCalls(log.state)) {
    const decision = decisionOn(context.log.state, id);
    if (decision !== undefined) await log.append(() => ({ type: "decision", id, decision }));
  }
  try {
    const run = { ref: log.ref, model: settings.model, fork: skill.slug };
    const { reason, text, pending } = await context
      .trace("run", run, (trace) => drive(within(inner, trace)))
      .finally(() => Promise.all(recorded));
    if (pending) return { calls: pending };
    return reason === "stop" ? { output: text } : failed(`${reason}. ${text}`.trim());
  } catch (error) {
    const { code, kind, message } = describeFailure(error);
    if (OWN_FAULTS.includes(kind ?? code)) return failed(message);
    throw error;
  }
}

/** Answers a fork that the user typed, as if the model had. */
export async function answerByFork(context: Context, step: string, drive: Drive): Promise<void> {
  const { log } = context;
  const { epoch, inbox } = log.state;
  const [first] = inbox;
  if (!first?.fork || !first.skill) return;
  const media = first.message.parts.filter((part) => part.type === "media");
  const result = await runFork(context, { ...first.fork, skill: first.skill, media }, drive);
  const event: EventBody =
    "calls" in result
      ? { type: "held", ...result }
      : {
          type: "reply",
          step,
          seen: first.position + 1,
          message: { role: "assistant", parts: [{ type: "text", text: result.output }] },
          stopReason: result.isError ? "other" : "stop",
          key: first.fork.key,
        };
  await log.append((now) => (now.epoch === epoch ? event : undefined));
}
