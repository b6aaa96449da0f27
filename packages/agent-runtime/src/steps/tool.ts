import { clip } from "@windrow/compaction";
import { checkToolCall } from "@windrow/definitions";
import type { ToolCallPart } from "@windrow/messages";
import { untilAborted } from "../abort.js";
import { approvalId, decisionOn } from "../log/approvals.js";
import type { ResultEvent, State } from "../log/events.js";
import { hasAttachments, resultMessage, type Result } from "../log/messages.js";
import { OUTCOME_UNKNOWN } from "../log/state.js";
import { PENDING } from "../options.js";
import { SKILL_TOOL, unlockedBy } from "../skills.js";
import { recallInput, skillInput } from "../tools/built-in.js";
import { checkInput, parseInput, pathsOf, resultOf, type ToolContext } from "../tools/tool.js";
import { failed, recallFromLog, useSkill, type Answer } from "./built-in.js";
import { SKILL_SHARE } from "./compact.js";
import { preambleOf, roomOf, sizeOf, type Context } from "./context.js";
import type { Drive, Waiting } from "./fork.js";

const RESULT = { share: 0.25, least: 50, most: 10_000 };
/** The share of the room that the attachments of one reply's results may take together. */
const ATTACHMENT_SHARE = 0.75;

/** One call, as this step sees it. */
interface Job {
  call: ToolCallPart;
  approvalId: string;
  toolContext: ToolContext;
  /** Stores that the call starts. It gives false where the call is no longer this process's to run. */
  claim: () => Promise<boolean>;
}

export async function callTool(context: Context, step: string, drive: Drive): Promise<void> {
  const { log, signal } = context;
  const { epoch, round, plan } = log.state;
  const index = Number(step.split(":")[2]);
  const call = round?.calls[index];
  if (!call) return;
  const id = approvalId(log.state, round, index);
  const isDue = (now: State): boolean =>
    now.epoch === epoch && !!now.round?.results.every((result) => result.index !== index);
  const isClaimed = (now: State): boolean => !!now.round?.started.includes(index);
  const claim = (): Promise<boolean> =>
    log.append((now) =>
      isDue(now) && !isClaimed(now) && (decisionOn(now, id) ?? true) === true
        ? { type: "started", step, index }
        : undefined,
    );
  const toolContext = { ...log.ref, plan, idempotencyKey: `${round.key}-${index}`, signal };
  const job = { call, approvalId: id, toolContext, claim };

  const answer = isClaimed(log.state)
    ? failed(OUTCOME_UNKNOWN)
    : await context.trace("tool", { ref: log.ref, call }, (trace) =>
        answerTo({ ...context, trace }, job, drive),
      );
  if (!answer) return;
  await log.append((now) => {
    if (!isDue(now)) return undefined;
    if ("calls" in answer) return isClaimed(now) ? undefined : { type: "held", index, ...answer };
    return { type: "result", step, index, ...asStored(context, call, answer) };
  });
}

/** Resolves to nothing where the call is no longer this process's. Only the store's faults reject. */
async function answerTo(
  context: Context,
  job: Job,
  drive: Drive,
): Promise<Answer | Waiting | undefined> {
  const { settings, signal, log } = context;
  const { call, approvalId: id, toolContext } = job;
  let input: unknown;
  try {
    input = await untilAborted(vet(context, job), signal);
  } catch (error) {
    signal.throwIfAborted();
    return failed(error);
  }
  if (input === PENDING) return { calls: [{ id, name: call.name, input: parseInput(call.input) }] };
  const tool = settings.tools.get(call.name)?.tool;
  if (!tool && call.name === SKILL_TOOL) return useSkill(context, input, toolContext, drive);
  if (!tool) return recallFromLog(context, input, resultLimit(context));
  // A person approves one run of a call, even where the tool could be run again.
  const mayRepeat = tool.repeatable && decisionOn(log.state, id) === undefined;
  if (!mayRepeat && !(await job.claim())) return undefined;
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

/** The call's input if it may run, or `PENDING`. Otherwise it throws, in words for the model. */
async function vet(context: Context, { call, approvalId: id, toolContext }: Job): Promise<unknown> {
  const { settings, log } = context;
  const { name } = call;
  const prepared = settings.tools.get(name);
  const names = preambleOf(context).tools.map((schema) => schema.name);
  if (!prepared && !names.includes(name)) {
    throw new Error(`There is no tool ${name}. Use: ${names.join(", ")}.`);
  }
  const checker = prepared?.checker ?? (name === SKILL_TOOL ? skillInput : recallInput);
  const input = await checkInput(call, checker);

  const expectedBy: string[] = [];
  const { root, limitInline } = settings.definitions ?? {};
  // Recall shows only what the conversation has already seen.
  for (const lists of name === settings.recallTool ? [] : log.state.toolLists) {
    const aliases = prepared?.tool.aliases;
    const verdict = checkToolCall(lists, { name, input, aliases }, { root, limitInline });
    if (!verdict.allowed) throw new Error(`Refused by ${lists.slug}. ${verdict.reason}`);
    if (verdict.expected) expectedBy.push(lists.slug);
  }

  const decision = decisionOn(log.state, id);
  const { approve = () => true } = settings;
  const verdict = decision ?? (await approve({ ...toolContext, id, name, input, expectedBy }));
  if (verdict === true) return input;
  if (verdict === PENDING) return PENDING;
  const refusal = decision === undefined ? "This call was refused" : "The user refused this call";
  throw new Error(`${refusal}${verdict ? `: ${verdict}` : "."}`);
}

function resultLimit(context: Context): number {
  const { maxResultTokens = RESULT.most } = context.settings;
  const share = Math.floor(roomOf(context) * RESULT.share);
  return Math.min(maxResultTokens, Math.max(RESULT.least, share));
}

function asStored(
  context: Context,
  call: ToolCallPart,
  { skill, unlocked, ...given }: Answer,
): Pick<ResultEvent, "message" | "whole" | "skill" | "unlocked"> {
  const { settings } = context;
  const result = withAttachmentsThatFit(context, call, given);
  const whole = result.output.toWellFormed();
  const message = resultMessage(call, { ...result, output: whole });
  const limit = resultLimit(context);
  const maxTokens = skill ? Math.max(limit, Math.floor(roomOf(context) * SKILL_SHARE)) : limit;
  if (sizeOf(message, settings) <= maxTokens) return { message, skill, unlocked };

  const output = clip(whole, { ...settings.counting, maxTokens, recallTool: settings.recallTool });
  if (output === whole) return { message, skill, unlocked };
  return { message: resultMessage(call, { ...result, output }), whole, skill, unlocked };
}

function withAttachmentsThatFit(context: Context, call: ToolCallPart, result: Result): Result {
  const { attachments, output } = result;
  if (!attachments) return result;
  let room = roomOf(context) * ATTACHMENT_SHARE;
  for (const { message } of context.log.state.round?.results ?? []) {
    if (hasAttachments(message)) room -= sizeOf(message, context.settings);
  }
  const kept = attachments.filter((part) => {
    room -= sizeOf(resultMessage(call, { output: "", attachments: [part] }), context.settings);
    return room >= 0;
  });
  if (kept.length === attachments.length) return result;
  const notice = `[Only the first ${kept.length} of ${attachments.length} attachments had room.]`;
  return { ...result, attachments: kept, output: `${output}\n${notice}` };
}
