import {
  BUDGET_RATIO,
  compact,
  MIN_BUDGET,
  RECALL_TOOL,
  type CompactOptions,
  type Receipt,
} from "@windrow/compaction";
import { isBoundToPrefix, type Message } from "@windrow/messages";
import { toSummarizer, type Model } from "@windrow/model-adapters";
import type { Skill, State } from "../log/events.js";
import { admit } from "../log/state.js";
import { nextRequest, preambleOf, roomOf, sizeOf, windowOf } from "./context.js";
import type { Context, Window } from "./context.js";

/** The share of the room that loaded skills may hold. */
export const SKILL_SHARE = 0.5;

export async function compactView(context: Context, step: string): Promise<void> {
  const { settings, log, signal, emit } = context;
  const { state, seen, counted } = nextRequest(context);
  const { system, tools, tokens: fixed } = preambleOf(context);
  const { compaction, count, model } = settings;
  const window = windowOf(settings, state);
  const kept = skillsToKeep(context, state);
  const instructions = [compaction?.summaryInstructions, state.compactionAsked?.instructions];
  // One that is asked for early aims at a share of what is there, or it would have nothing to do.
  const fullness = Math.min(
    1,
    Math.max(counted - fixed, MIN_BUDGET) / Math.max(1, roomOf(context)),
  );

  const result = await compact<Message>(state.view, {
    ...compaction,
    ...summarizerOf(context, window),
    summaryInstructions: instructions.filter(Boolean).join("\n") || undefined,
    pin: (message) => kept.has(message) || !!compaction?.pin?.(message),
    maxTokens: window.budget,
    budgetRatio: (compaction?.budgetRatio ?? BUDGET_RATIO) * fullness,
    force: true,
    trustRecap: state.hasRecap,
    recallTool: RECALL_TOOL.name,
    family: model.family,
    system,
    tools,
    count,
    signal,
  });

  const receipt = asReported(result.receipt, window);
  const view = result.messages;
  // Built from the newest state, which has the messages that came while the summariser worked.
  const after = (now: State): State => ({
    ...admit(now, seen),
    epoch: now.epoch + 1,
    view,
    hasRecap: result.recap !== undefined,
    patch: result.requestPatch ?? (view.some(isSigned) ? now.patch : undefined),
    compactionAsked: undefined,
    skills: state.skills.filter((skill) => [...kept.values()].includes(skill)),
  });
  const isFirst = await log.append((now) =>
    now.epoch === state.epoch
      ? { type: "checkpoint", step, receipt, state: after(now) }
      : undefined,
  );
  if (isFirst) emit({ type: "compaction", receipt });
}

const isSigned = ({ parts }: Message): boolean => parts.some(isBoundToPrefix);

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

function summarizerOf(
  { settings: { model, summarizer = model }, emit }: Context,
  { size, reply, meter }: Window,
): Pick<CompactOptions, "summarize" | "summarizerWindow"> {
  if (!summarizer) return {};
  const isSame = summarizer === model;
  const metered: Model = {
    id: summarizer.id,
    contextWindow: summarizer.contextWindow,
    maxOutputTokens: isSame ? reply : summarizer.maxOutputTokens,
    async *stream(request) {
      for await (const event of summarizer.stream(request)) {
        const usage = event.type === "finish" && event.usage;
        if (usage) emit({ type: "usage", source: "summarizer", usage });
        yield event;
      }
    },
  };
  const summarizerWindow = isSame ? Math.max(1, meter.budget(size)) : summarizer.contextWindow;
  return { summarize: toSummarizer(metered), summarizerWindow };
}

/** Compaction works in our own count. The caller is told of the provider's tokens. */
function asReported(receipt: Receipt, { meter, budget }: Window): Receipt {
  const stages = structuredClone(receipt.stages);
  for (const stage of Object.values(stages)) {
    stage.tokens = meter.predict(stage.tokens) - meter.predict(0);
  }
  return {
    ...receipt,
    stages,
    maxTokens: meter.predict(budget),
    tokensBefore: meter.predict(receipt.tokensBefore),
    tokensAfter: meter.predict(receipt.tokensAfter),
  };
}
