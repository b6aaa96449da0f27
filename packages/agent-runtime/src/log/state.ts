// The state of a conversation is a pure function of its log: `reduce`, over each event in turn.
import { createLimits } from "@windrow/compaction";
import type { Message } from "@windrow/messages";
import { isWaiting, settle } from "./approvals.js";
import type { EventBody, Outcome, ReplyEvent, Round, Skill, State } from "./events.js";
import { callsOf, resultMessage, textOf } from "./messages.js";
import { addUsage } from "./usage.js";
import { withhold } from "./withheld.js";

const REMEMBERED_MESSAGE_IDS = 64;

export const OUTCOME_UNKNOWN =
  "This call was interrupted after it had started, so its outcome is unknown. " +
  "Check whether it took effect before you try it again.";
const INTERRUPTED = "This call was interrupted, and gave no result.";
const NOT_APPROVED = "This call was not run: the user did not approve it.";
const CUT_OFF = "This call was not run, because the reply was cut off before it was complete.";

export const EMPTY: State = {
  epoch: 0,
  view: [],
  inbox: [],
  awaitsReply: false,
  replies: 0,
  lastText: "",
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
        output: event.output && { schema: event.output, retries: 0 },
        spent: state.awaitsReply || state.ending || state.inbox.length > 0 ? state.spent : [],
      };
    case "import": {
      const last = event.messages.at(-1);
      const awaitsReply = last?.role !== "assistant";
      const outcome = { reason: "stop", text: last ? textOf(last) : "" } as const;
      return { ...state, view: event.messages, awaitsReply, outcome };
    }
    case "reply":
      return afterReply(admit(settle(state), event.seen), event);
    case "overflow": {
      const { model, window, ceiling, limits = { window, ceiling } } = event;
      return { ...state, calibration: { ...limits, model }, epoch: state.epoch + 1 };
    }
    case "retry":
      return {
        ...state,
        epoch: state.epoch + 1,
        view: [...state.view, withNotes({ role: "user", parts: [] }, [event.note])],
        awaitsReply: true,
        ending: undefined,
        output: state.output && { ...state.output, retries: state.output.retries + 1 },
      };
    case "usage":
      return { ...state, spent: addUsage(state.spent, event) };
    case "held": {
      const { index, calls } = event;
      const others = (state.held ?? []).filter((held) => held.index !== index);
      return { ...state, held: [...others, { index, calls }] };
    }
    case "decision": {
      const { id, decision } = event;
      return { ...state, decided: [...(state.decided ?? []), { id, decision }] };
    }
    case "started":
      if (!round) return state;
      return { ...state, round: { ...round, started: [...round.started, event.index] } };
    case "result": {
      if (!round) return state;
      const { whole = "", leftOut, ...result } = event;
      const unseen = whole.length + (leftOut ? JSON.stringify(leftOut).length : 0);
      if (unseen > 0) state = { ...state, unseen: (state.unseen ?? 0) + unseen };
      const answered = { ...round, results: [...round.results, result] };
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
  for (const { position, message, notes, skill, fork, inherited } of state.inbox) {
    if (position >= seen) break;
    state = {
      ...state,
      view: [...state.view, withNotes(message, notes)],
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

function withNotes(message: Message, notes: string[] | undefined): Message {
  const added = notes?.map((text) => ({ type: "text" as const, text }));
  return added ? { ...message, parts: [...message.parts, ...added] } : message;
}

/** What one model has taught does not carry over to another. */
export function learnedFrom(model: string, { calibration }: State): State["calibration"] {
  return calibration?.model === model ? calibration : undefined;
}

function afterRequest(state: State, { request, usage }: ReplyEvent): Partial<State> | undefined {
  if (!request) return undefined;
  const { model, counted, text, preamble, patch } = request;
  const limits = createLimits({}, learnedFrom(model, state));
  limits.reportUsage({ counted, text, reported: usage?.requestTokens ?? usage?.inputTokens });
  const spent = usage ? addUsage(state.spent, { source: "model", model, usage }) : state.spent;
  return { calibration: { ...limits.state(), model }, preamble, patch, spent };
}

function afterReply(before: State, event: ReplyEvent): State {
  const { message, stopReason, paused, key, request } = event;
  const calls = callsOf(message);
  const text = textOf(message);
  // Providers reject a turn that is empty, or is reasoning alone.
  const saysSomething = paused || calls.length > 0 || text.trim() !== "";
  const view = withhold(before.view, request?.withheld);
  const state: State = {
    ...before,
    epoch: before.epoch + 1,
    view: saysSomething ? [...view, message] : view,
    replies: before.replies + 1,
    lastText: text,
    ...afterRequest(before, event),
  };
  const reason = stopReason === "tool_calls" ? "stop" : stopReason;
  const answered = { awaitsReply: false, ending: { reason, text } } as const;
  if (calls.length === 0) return paused ? state : { ...state, ...answered };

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
    const unstarted = isWaiting(state, index) ? NOT_APPROVED : excuse;
    const output = started.includes(index) ? OUTCOME_UNKNOWN : unstarted;
    return result?.message ?? resultMessage(call, { output, isError: true });
  });
  const view = [...state.view, ...messages];
  return { ...settle(state), view, round: undefined, awaitsReply: true };
}

/** A skill's text outlasts the turn. A command's does not, and nor does any list of tools. */
function afterEnd(state: State, { reason, text, failure, output }: Outcome): State {
  return {
    ...settle(state),
    epoch: state.epoch + 1,
    awaitsReply: false,
    ending: undefined,
    outcome: { reason, text, ...(failure && { failure }), ...(output !== undefined && { output }) },
    output: undefined,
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
