import {
  BUDGET_RATIO,
  compact,
  ContextTooSmallError,
  MIN_BUDGET,
  type CompactOptions,
} from "@windrow/compaction";
import { DROP_STALE_THINKING, type Message } from "@windrow/messages";
import { generate, ModelError, toSummarizer, type Model } from "@windrow/model-adapters";
import type { Skill, State } from "../log/events.js";
import { callsOf, textOf } from "../log/messages.js";
import { withoutRecalled } from "../recalled.js";
import { admit } from "../log/state.js";
import { limitsFor, nextRequest, preambleOf, roomOf, sizeOf, type Context } from "./context.js";
import { ask, isSigned, recordUsage } from "./model.js";

/** The share of the room that loaded skills may hold. */
export const SKILL_SHARE = 0.5;

export async function compactView(context: Context, step: string): Promise<void> {
  const { settings, log, signal } = context;
  const { state, seen, counted } = nextRequest(context);
  const { system, tools, tokens: fixed } = preambleOf(context);
  const { compaction } = settings;
  const limits = limitsFor(context);
  const { budget } = limits.room();
  const force = !!state.compactionAsked || counted > budget;
  const given = force ? withoutRecalled(state.view) : state.view;
  const kept = skillsToKeep(context, { ...state, view: given });
  const instructions = [compaction?.summaryInstructions, state.compactionAsked?.instructions];
  // One that is asked for early aims at a share of what is there, or it would have nothing to do.
  const fullness = Math.min(1, Math.max(counted - fixed, MIN_BUDGET) / Math.max(1, budget - fixed));

  async function work(trace: Context["trace"]): ReturnType<typeof compact<Message>> {
    const result = await compact<Message>(given, {
      ...compaction,
      ...settings.counting,
      ...summarizers(
        { ...context, trace },
        (message) => state.view[given.indexOf(message)] ?? message,
      ),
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

  let result;
  try {
    result = await (force
      ? context.trace("compaction", { ref: log.ref }, work)
      : work(context.trace));
  } catch (error) {
    if (!ContextTooSmallError.isInstance(error)) throw error;
    const reported = limits.correct(error);
    const retries = limits.forget();
    const event = {
      type: "overflow",
      step,
      model: settings.model.id,
      limits: limits.state(),
    } as const;
    await log.append((now) => (now.epoch === state.epoch ? event : undefined));
    if (retries) return;
    throw reported;
  }

  const { messages: view, receipt, recap, requestPatch } = result;
  const isShortcut = !force && !receipt.compacted;
  const isEdited = given.some((message, at) => message !== state.view[at]);
  // Built from the newest state, which has the messages that came while the summariser worked.
  const after = (now: State): State => ({
    ...admit(now, seen),
    epoch: now.epoch + 1,
    view,
    unseen: 0,
    ...(!isShortcut && {
      hasRecap: recap !== undefined,
      patch:
        requestPatch ??
        (view.some(isSigned) ? (isEdited ? DROP_STALE_THINKING : now.patch) : undefined),
      compactionAsked: undefined,
      skills: state.skills.filter((skill) => [...kept.values()].includes(skill)),
    }),
  });
  await log.append((now) =>
    now.epoch === state.epoch
      ? { type: "checkpoint", step, receipt, state: after(now), ...(isShortcut && { isShortcut }) }
      : undefined,
  );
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
    if (!message || sizeOf(message, context.settings) > room) continue;
    room -= sizeOf(message, context.settings);
    kept.set(message, skill);
  }
  return kept;
}

type Summarizers = Pick<
  CompactOptions<Message>,
  "summarize" | "summarizeInContext" | "summarizerWindow"
>;

/** `asSent` gives the form in which the loop sent a message. */
function summarizers(context: Context, asSent: (message: Message) => Message): Summarizers {
  const { model, summarizer = model } = context.settings;
  if (!summarizer) return {};
  const metered: Model = {
    id: summarizer.id,
    contextWindow: summarizer.contextWindow,
    maxOutputTokens: summarizer.maxOutputTokens,
    async *stream(request) {
      const reply = await ask(context, summarizer, request).catch(async (error: unknown) => {
        const paid = ModelError.isInstance(error) ? error.reply : undefined;
        await recordUsage(context, "summarizer", summarizer.id, paid);
        throw error;
      });
      await recordUsage(context, "summarizer", summarizer.id, reply);
      yield { ...reply, type: "finish" };
    },
  };
  if (summarizer !== model) {
    return { summarize: toSummarizer(metered), summarizerWindow: summarizer.contextWindow };
  }

  const { reply: maxOutputTokens, budget } = limitsFor(context).room();
  const { system, tools } = preambleOf(context);
  return {
    summarize: toSummarizer({ ...metered, maxOutputTokens }),
    summarizerWindow: budget,
    // All but the last message is as the loop sent it, so the provider reads it from its cache.
    async summarizeInContext(messages, { signal, requestPatch, onUsage }) {
      const patch = requestPatch ?? context.log.state.patch;
      const request = {
        messages: messages.map(asSent),
        system,
        tools,
        maxOutputTokens,
        requestPatch: patch,
        signal,
      };
      const { message, stopReason, usage } = await generate(metered, request);
      if (usage) onUsage?.(usage);
      if (stopReason !== "refusal" && callsOf(message).length === 0) return textOf(message);
      throw new Error(`${model.id} gave a refusal or a tool call for a summary`);
    },
  };
}
