import { checkToolCall } from "@windrow/definitions";
import type { ToolCallPart } from "@windrow/messages";
import { untilAborted } from "../abort.js";
import { approvalId, decisionOn } from "../log/approvals.js";
import type { State } from "../log/events.js";
import { OUTCOME_UNKNOWN } from "../log/state.js";
import { PENDING } from "../options.js";
import { SKILL_TOOL, unlockedBy } from "../skills.js";
import { recallInput, skillInput } from "../tools/built-in.js";
import { asStored, type Answer } from "../tools/result.js";
import { checkInput, parseInput, pathsOf, resultOf, type ToolContext } from "../tools/tool.js";
import { failed, recallFromLog, useSkill } from "./built-in.js";
import { preambleOf, within, type Context } from "./context.js";
import type { Drive, Waiting } from "./fork.js";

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
        answerTo(within(context, trace), job, drive),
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
  if (!tool) return recallFromLog(context, input);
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
