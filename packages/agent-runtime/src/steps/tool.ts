import { clip, RECALL_TOOL } from "@windrow/compaction";
import { checkToolCall } from "@windrow/definitions";
import type { ToolCallPart } from "@windrow/messages";
import { untilAborted } from "../abort.js";
import type { ResultEvent, State } from "../log/events.js";
import { resultMessage } from "../log/messages.js";
import { OUTCOME_UNKNOWN } from "../log/state.js";
import { SKILL_TOOL, unlockedBy } from "../skills.js";
import { recallInput, skillInput } from "../tools/built-in.js";
import { checkInput, pathsOf, resultOf, type ToolContext } from "../tools/tool.js";
import { failed, recallFromLog, useSkill, type Answer } from "./built-in.js";
import { SKILL_SHARE } from "./compact.js";
import { preambleOf, roomOf, sizeOf, type Context } from "./context.js";
import type { Drive } from "./fork.js";

const RESULT = { share: 0.25, least: 50, most: 10_000 };

export async function callTool(context: Context, step: string, drive: Drive): Promise<void> {
  const { log, signal, emit } = context;
  const { epoch, round, plan } = log.state;
  const index = Number(step.split(":")[2]);
  const call = round?.calls[index];
  if (!call) return;
  const isDue = (now: State): boolean =>
    now.epoch === epoch && !!now.round?.results.every((result) => result.index !== index);
  const isClaimed = (now: State): boolean => !!now.round?.started.includes(index);
  const claim = (): Promise<boolean> =>
    log.append((now) =>
      isDue(now) && !isClaimed(now) ? { type: "started", step, index } : undefined,
    );
  const toolContext = { ...log.ref, plan, idempotencyKey: `${round.key}-${index}`, signal };

  const answer = isClaimed(log.state)
    ? failed(OUTCOME_UNKNOWN)
    : await answerTo(context, call, toolContext, claim, drive);
  if (!answer) return;
  const event = { type: "result", step, index, ...asStored(context, call, answer) } as const;
  if (await log.append((now) => (isDue(now) ? event : undefined))) {
    const { output, isError = false } = answer;
    emit({ type: "tool-result", id: call.id, name: call.name, output, isError });
  }
}

/** Resolves to nothing where another process has claimed the call. Only the store's faults reject. */
async function answerTo(
  context: Context,
  call: ToolCallPart,
  toolContext: ToolContext,
  claim: () => Promise<boolean>,
  drive: Drive,
): Promise<Answer | undefined> {
  const { settings, signal } = context;
  let input: unknown;
  try {
    input = await untilAborted(vet(context, call, toolContext), signal);
  } catch (error) {
    signal.throwIfAborted();
    return failed(error);
  }
  const tool = settings.tools.get(call.name)?.tool;
  if (!tool && call.name === SKILL_TOOL) return useSkill(context, input, toolContext, drive);
  if (!tool) return recallFromLog(context, input, resultLimit(context));
  if (!tool.repeatable && !(await claim())) return undefined;
  try {
    signal.throwIfAborted();
    const { definitions } = preambleOf(context);
    const unlocked = unlockedBy(pathsOf(tool, input), definitions, settings.definitions?.root);
    return { ...resultOf(await untilAborted(tool.run(input, toolContext), signal)), unlocked };
  } catch (error) {
    signal.throwIfAborted();
    return failed(error);
  }
}

/** The call's input, if the call may run. Otherwise it throws, in words for the model. */
async function vet(
  context: Context,
  call: ToolCallPart,
  toolContext: ToolContext,
): Promise<unknown> {
  const { settings, log } = context;
  const { name } = call;
  const names = preambleOf(context).tools.map((schema) => schema.name);
  if (!names.includes(name)) throw new Error(`There is no tool ${name}. Use: ${names.join(", ")}.`);
  const prepared = settings.tools.get(name);
  const checker = prepared?.checker ?? (name === SKILL_TOOL ? skillInput : recallInput);
  const input = await checkInput(call, checker);

  const expectedBy: string[] = [];
  const { root, limitInline } = settings.definitions ?? {};
  // `recall` shows only what the conversation has already seen.
  for (const lists of name === RECALL_TOOL.name ? [] : log.state.toolLists) {
    const aliases = prepared?.tool.aliases;
    const verdict = checkToolCall(lists, { name, input, aliases }, { root, limitInline });
    if (!verdict.allowed) throw new Error(`Refused by ${lists.slug}. ${verdict.reason}`);
    if (verdict.expected) expectedBy.push(lists.slug);
  }
  if (!settings.approve) return input;
  const approval = await settings.approve({ ...toolContext, name, input, expectedBy });
  if (approval === true) return input;
  throw new Error(`This call was refused${approval ? `: ${approval}` : "."}`);
}

function resultLimit(context: Context): number {
  const { maxResultTokens = RESULT.most } = context.settings;
  const share = Math.floor(roomOf(context) * RESULT.share);
  return Math.min(maxResultTokens, Math.max(RESULT.least, share));
}

function asStored(
  context: Context,
  call: ToolCallPart,
  { skill, unlocked, ...result }: Answer,
): Pick<ResultEvent, "message" | "whole" | "skill" | "unlocked"> {
  const { settings } = context;
  const whole = result.output.toWellFormed();
  const message = resultMessage(call, { ...result, output: whole });
  const limit = resultLimit(context);
  const maxTokens = skill ? Math.max(limit, Math.floor(roomOf(context) * SKILL_SHARE)) : limit;
  if (sizeOf(message, settings) <= maxTokens) return { message, skill, unlocked };

  const { count, model } = settings;
  const output = clip(whole, {
    maxTokens,
    count,
    family: model.family,
    recallTool: RECALL_TOOL.name,
  });
  if (output === whole) return { message, skill, unlocked };
  return { message: resultMessage(call, { ...result, output }), whole, skill, unlocked };
}
