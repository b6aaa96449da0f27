// The state of a conversation is a pure function of its log: `reduce`, over each event in turn.
import { createMeter, safeCount, type MeterReport } from "@windrow/tokens";
import type { Calibration, EventBody, Outcome, ReplyEvent, Round, Skill, State } from "./events.js";
import { callsOf, resultMessage, textOf } from "./messages.js";

const REMEMBERED_MESSAGE_IDS = 64;

export const OUTCOME_UNKNOWN =
  "This call was interrupted after it had started, so its outcome is unknown. " +
  "Check whether it took effect before you try it again.";
const INTERRUPTED = "This call was interrupted, and gave no result.";
const CUT_OFF = "This call was not run, because the reply was cut off before it was complete.";

export const EMPTY: State = {
  epoch: 0,
  view: [],
  inbox: [],
  awaitsReply: false,
  replies: 0,
  lastText: "",
  overflows: 0,
  hasRecap: false,
  skills: [],
  toolLists: [],
  unlocked: [],
  depth: 0,
  recentMessageIds: [],
};

export function reduce(state: State, event: EventBody, position: number): State {
  const { round } = state;
  switch (event.type) {
    case "user":
      return {
        ...unlock(state, event.unlocked),
        inbox: [...state.inbox, { ...event, position }],
        plan: event.plan,
        replies: 0,
        recentMessageIds: [...state.recentMessageIds, event.id].slice(-REMEMBERED_MESSAGE_IDS),
        // A ceiling that led to no reply may have been a false lead, and must not last for ever.
        ...(state.overflows > 0 &&
          state.calibration && {
            overflows: 0,
            calibration: { ...state.calibration, ceiling: undefined },
          }),
      };
    case "reply":
      return afterReply(admit(state, event.seen), event);
    case "overflow": {
      const { model, report, window, ceiling } = event;
      const calibration = { ...calibrate(state, model, report), window, ceiling };
      return { ...state, calibration, epoch: state.epoch + 1, overflows: state.overflows + 1 };
    }
    case "started":
      if (!round) return state;
      return { ...state, round: { ...round, started: [...round.started, event.index] } };
    case "result": {
      if (!round) return state;
      const answered = { ...round, results: [...round.results, event] };
      if (answered.results.length < round.calls.length) return { ...state, round: answered };
      return closeRound(state, answered, INTERRUPTED);
    }
    case "compact":
      return { ...state, compactionAsked: { instructions: event.instructions } };
    case "checkpoint":
      return event.state;
    case "end":
      return afterEnd(
        admit(round ? closeRound(state, round, INTERRUPTED) : state, position),
        event,
      );
  }
}

/** Moves the user messages that were stored before `seen` into the view. */
export function admit(state: State, seen: number): State {
  for (const { position, message, skill, fork, inherited } of state.inbox) {
    if (position >= seen) break;
    state = {
      ...state,
      view: [...state.view, message],
      inbox: state.inbox.slice(1),
      awaitsReply: true,
      ending: undefined,
      lastText: "",
      ...inherited,
    };
    if (skill && !fork) state = load(state, skill);
  }
  return state;
}

/** What is known of `model`, with `report` learned. What another model taught does not carry over. */
export function calibrate(state: State, model: string, report?: MeterReport): Calibration {
  const known = state.calibration?.model === model ? state.calibration : { model };
  if (!report) return known;
  const meter = createMeter(safeCount, { state: known.meter });
  meter.observe(report);
  return { ...known, meter: meter.state() };
}

function afterReply(before: State, event: ReplyEvent): State {
  const { message, stopReason, key, request, usage } = event;
  const calls = callsOf(message);
  const text = textOf(message);
  // Providers reject a turn that is empty, or is reasoning alone.
  const saysSomething = calls.length > 0 || text.trim() !== "";
  const report = request && usage && { counted: request.counted, reported: usage.inputTokens };
  const state: State = {
    ...before,
    epoch: before.epoch + 1,
    view: saysSomething ? [...before.view, message] : before.view,
    replies: before.replies + 1,
    lastText: text,
    overflows: 0,
    ...(request && {
      calibration: calibrate(before, request.model, report),
      preamble: request.preamble,
      patch: request.patch,
    }),
  };
  const reason = stopReason === "tool_calls" ? "stop" : stopReason;
  const answered = { awaitsReply: false, ending: { reason, text } } as const;
  if (calls.length === 0) return { ...state, ...answered };

  const round = { key, calls, started: [], results: [] };
  if (stopReason === "length") return closeRound(state, round, CUT_OFF);
  if (stopReason === "refusal") return { ...closeRound(state, round, CUT_OFF), ...answered };
  return { ...state, round };
}

/** Puts a result for each call in the view, in call order. `excuse` stands in for a missing one. */
function closeRound(state: State, { calls, started, results }: Round, excuse: string): State {
  const byIndex = new Map(results.map((result) => [result.index, result]));
  const messages = calls.map((call, index) => {
    const result = byIndex.get(index);
    if (result?.skill) state = load(state, result.skill);
    state = unlock(state, result?.unlocked);
    const output = started.includes(index) ? OUTCOME_UNKNOWN : excuse;
    return result?.message ?? resultMessage(call, { output, isError: true });
  });
  return { ...state, view: [...state.view, ...messages], round: undefined, awaitsReply: true };
}

/** A skill's text outlasts the turn. A command's does not, and nor does any list of tools. */
function afterEnd(state: State, { reason, text, failure }: Outcome): State {
  return {
    ...state,
    epoch: state.epoch + 1,
    awaitsReply: false,
    ending: undefined,
    outcome: { reason, text, ...(failure && { failure }) },
    lastText: "",
    compactionAsked: undefined,
    skills: state.skills.filter(({ kind }) => kind !== "command"),
    toolLists: state.depth > 0 ? state.toolLists : [],
  };
}

function load(state: State, skill: Skill): State {
  const { text, ...lists } = skill;
  const isOther = ({ slug }: { slug: string }): boolean => slug !== skill.slug;
  return {
    ...state,
    skills: [...state.skills.filter(isOther), skill],
    toolLists: [...state.toolLists.filter(isOther), lists],
  };
}

function unlock(state: State, slugs: string[] | undefined): State {
  return slugs ? { ...state, unlocked: [...new Set([...state.unlocked, ...slugs])] } : state;
}
