import type { Failure } from "../errors.js";
import { pendingCalls } from "../log/approvals.js";
import type { Outcome } from "../log/events.js";
import { endOrRetry } from "../output.js";
import { compactView } from "./compact.js";
import type { Context } from "./context.js";
import { answerByFork } from "./fork.js";
import { callModel } from "./model.js";
import { endingOf, nextSteps, restingOutcome, type Step } from "./next.js";
import { callTool } from "./tool.js";

/** Performs one of the next steps, and appends its outcome unless another's got there first. */
export async function performStep(context: Context, { id, type }: Step): Promise<void> {
  context.signal.throwIfAborted();
  switch (type) {
    case "model":
      return callModel(context, id);
    case "tool":
      return callTool(context, id, drive);
    case "compact":
      return compactView(context, id);
    case "fork":
      return answerByFork(context, id, drive);
    case "end":
      return endTurn(context);
  }
}

async function endTurn({ log, settings, checker }: Context): Promise<void> {
  const { epoch, output } = log.state;
  const ending = endingOf(log.state, settings.maxSteps);
  if (!ending) return;
  const event = await endOrRetry(ending, output, checker);
  await log.append((now) =>
    now.epoch === epoch && endingOf(now, settings.maxSteps) ? event : undefined,
  );
}

/** The in-process driver. */
export async function drive(context: Context): Promise<Outcome> {
  for (let steps; (steps = nextSteps(context)).length > 0;) {
    // One step's failure must not cost the results of those beside it.
    const settled = await Promise.allSettled(steps.map((step) => performStep(context, step)));
    for (const step of settled) if (step.status === "rejected") throw step.reason;
  }
  return restingOutcome(context);
}

/** Ends the turn, if one is under way. Calls that have no result are answered with an error. */
export async function stop(context: Context, failure?: Failure): Promise<void> {
  await context.log.append((now) =>
    nextSteps(context).length > 0 || pendingCalls(now).length > 0
      ? { type: "end", reason: failure ? "failed" : "aborted", text: now.lastText, failure }
      : undefined,
  );
}
