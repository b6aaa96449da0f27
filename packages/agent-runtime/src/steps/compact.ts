import { BUDGET_RATIO, compact, ContextTooSmallError, MIN_BUDGET } from "@windrow/compaction";
import { DROP_STALE_THINKING, type Message } from "@windrow/messages";
import type { Skill, State } from "../log/events.js";
import { admit } from "../log/state.js";
import { withoutRecalled } from "../recalled.js";
import { SKILL_SHARE } from "../skills.js";
import { summarizers } from "../summarizers.js";
import {
  limitsFor,
  measure,
  nextRequest,
  preambleOf,
  roomOf,
  within,
  type Context,
} from "./context.js";
import { isSigned } from "./model.js";

export async function compactView(context: Context, step: string): Promise<void> {
  const { settings, log, signal } = context;
  const { state, seen } = nextRequest(context);
  const { counted } = measure(context, state.view);
  const { system, tools, tokens: fixed } = preambleOf(context);
  const { compaction } = settings;
  const limits = limitsFor(context);
  const { budget } = limits.room();
  const isDue = ({ epoch }: State): boolean => epoch === state.epoch;
  const force = !!state.compactionAsked || counted > budget;
  const given = force ? withoutRecalled(state.view) : state.view;
  const asSent = (message: Message): Message => state.view[given.indexOf(message)] ?? message;
  const kept = skillsToKeep(context, { ...state, view: given });
  const instructions = [compaction?.summaryInstructions, state.compactionAsked?.instructions];
  // One that is asked for early aims at a share of what is there, or it would have nothing to do.
  const fullness = Math.min(1, Math.max(counted - fixed, MIN_BUDGET) / Math.max(1, budget - fixed));

  async function work(trace: Context["trace"]): ReturnType<typeof compact<Message>> {
    const result = await compact<Message>(given, {
      ...compaction,
      ...settings.counting,
      ...summarizers(within(context, trace), asSent),
      summaryInstructions: instructions.filter(Boolean).join("\n") || undefined,
      pin: (message) => kept.has(message) || !!compaction?.pin?.(message),
      maxTokens: budget,
      budgetRatio: (compaction?.budgetRatio ?? BUDGET_RATIO) * fullness,
      force,
      trustRecap: state.hasRecap,
      recallTool: settings.recallTool,
      system,
      tools,
      signal,
    });
    return { ...result, receipt: limits.correct(result.receipt) };
  }

  async function saveLimits(): Promise<void> {
    const event = { step, model: settings.model.id, limits: limits.state() };
    await log.append((now) => (isDue(now) ? { type: "overflow", ...event } : undefined));
  }

  let result;
  try {
    result = await (force
      ? context.trace("compaction", { ref: log.ref }, work)
      : work(context.trace));
  } catch (error) {
    if (!ContextTooSmallError.isInstance(error)) throw error;
    const reported = limits.correct(error);
    const retries = limits.forget();
    await saveLimits();
    if (retries) return;
    throw reported;
  }

  const { messages: view, receipt, recap, requestPatch } = result;
  // A model that is not shown its task cannot go on, which is worse than another refusal.
  if (force && receipt.lacksOpenRequest && limits.dropGuess()) return saveLimits();
  const isShortcut = !force && !receipt.compacted;
  // Taking off what was recalled is an edit that compaction has not seen.
  const isEdited = given.some((message, at) => message !== state.view[at]);
  const patch = view.some(isSigned) ? (isEdited ? DROP_STALE_THINKING : state.patch) : undefined;
  // Built from the newest state, which has the messages that came while the summariser worked.
  const after = (now: State): State => ({
    ...admit(now, seen),
    epoch: now.epoch + 1,
    view,
    unseen: 0,
    ...(!isShortcut && {
      hasRecap: recap !== undefined,
      patch: requestPatch ?? patch,
      compactionAsked: undefined,
      skills: state.skills.filter((skill) => [...kept.values()].includes(skill)),
    }),
  });
  const event = { type: "checkpoint", step, receipt, ...(isShortcut && { isShortcut }) } as const;
  await log.append((now) => (isDue(now) ? { ...event, state: after(now) } : undefined));
}

/** The newest skills that have room, by their message. The recap names the rest. */
function skillsToKeep(context: Context, { skills, view }: State): Map<Message, Skill> {
  const kept = new Map<Message, Skill>();
  let room = roomOf(context) * SKILL_SHARE;
  for (const skill of skills.toReversed()) {
    const message = view.findLast(({ parts }) =>
      parts.some(
        (part) => ("output" in part ? part.output : "text" in part && part.text) === skill.text,
      ),
    );
    if (!message || context.settings.sizeOf(message) > room) continue;
    room -= context.settings.sizeOf(message);
    kept.set(message, skill);
  }
  return kept;
}
