import type { MediaPart } from "@windrow/messages";
import { describeFailure } from "../errors.js";
import type { ReplyEvent, Skill } from "../log/events.js";
import { openLog } from "../log/log.js";
import type { Result } from "../log/messages.js";
import type { StepEvent } from "../run-events.js";
import { appendOnce } from "../send.js";
import type { Context } from "./context.js";

const MAX_DEPTH = 3;
/** Faults of the fork's own conversation, which must not stop its parent for ever. */
const OWN_FAULTS = ["context_too_small", "context_overflow", "content_filter", "invalid_request"];

/** Performs a conversation's steps until there are none. */
export type Drive = (context: Context) => Promise<void>;

/** The conversation that a fork, at any depth, came from. */
export const rootOf = (id: string): string => id.replace(/\/fork-[\da-f-]{36,}$/, "");

/** Runs `skill` in a conversation of its own. The same `key` resumes it, so this is safe to repeat. */
export async function runFork(
  context: Context,
  fork: { skill: Skill; task: string; key: string; media?: MediaPart[] },
  drive: Drive,
): Promise<Result> {
  const { skill, task, key, media = [] } = fork;
  const { ref, state } = context.log;
  const failed = (why: string): Result => ({
    output: `${skill.slug} did not finish: ${why}`,
    isError: true,
  });
  if (state.depth >= MAX_DEPTH) return failed(`forks nest at most ${MAX_DEPTH} deep.`);

  const conversationId = `${rootOf(ref.conversationId)}/fork-${key}`;
  const log = await openLog(context.settings.store, { ...ref, conversationId });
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
  const emit = (event: StepEvent): void => {
    if (event.type === "usage") context.emit({ type: "usage", source: "fork", usage: event.usage });
  };
  try {
    await drive({ ...context, log, emit });
  } catch (error) {
    const { code, kind, message } = describeFailure(error);
    if (OWN_FAULTS.includes(kind ?? code)) return failed(message);
    throw error;
  }
  const { reason, text = "" } = log.state.outcome ?? {};
  return reason === "stop" ? { output: text } : failed(`${reason}. ${text}`.trim());
}

/** Answers a fork that the user typed, as if the model had. */
export async function answerByFork(context: Context, step: string, drive: Drive): Promise<void> {
  const { log, emit } = context;
  const { epoch, inbox } = log.state;
  const [first] = inbox;
  if (!first?.fork || !first.skill) return;
  const media = first.message.parts.filter((part) => part.type === "media");
  const result = await runFork(context, { ...first.fork, skill: first.skill, media }, drive);
  const part = { type: "text", text: result.output } as const;
  const event: ReplyEvent = {
    type: "reply",
    step,
    seen: first.position + 1,
    message: { role: "assistant", parts: [part] },
    stopReason: result.isError ? "other" : "stop",
    key: first.fork.key,
  };
  if (await log.append((now) => (now.epoch === epoch ? event : undefined))) emit(part);
}
