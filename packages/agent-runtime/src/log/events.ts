// Events are a stored format: what is written here must stay readable in every release.
import type { LimitsState, Receipt } from "@windrow/compaction";
import type { Definition } from "@windrow/definitions";
import type { Message, RequestPatch, ToolCallPart, ToolResultPart } from "@windrow/messages";
import type { StopReason, Usage } from "@windrow/model-adapters";
import type { MeterReport } from "@windrow/tokens";
import type { Failure } from "../errors.js";

/**
 * One entry of a conversation's log. It is plain JSON. `v` is the oldest version of the format that
 * can hold it, and `at` is in milliseconds since 1970.
 */
export type LogEvent = { v: 1 | 2; at: number } & EventBody;

export type EventBody =
  | UserEvent
  | ReplyEvent
  | OverflowEvent
  | { type: "started"; step: string; index: number }
  | ResultEvent
  | { type: "compact"; instructions?: string | undefined }
  | CheckpointEvent
  | ({ type: "end" } & Outcome)
  | { type: "import"; messages: Message[] }
  | ({ type: "held" } & Held)
  | ({ type: "decision" } & Decided)
  /** The answer did not fit its schema, and `note` tells the model why. */
  | { type: "retry"; note: string }
  /** A model call that no `reply` of this log accounts for. */
  | ({ type: "usage"; window?: number | undefined } & ModelUsage);

export type JsonSchema = Record<string, unknown>;

export interface UserEvent {
  type: "user";
  id: string;
  message: Message;
  /** What the runtime adds to the message for the model. It is no part of the history. */
  notes?: string[] | undefined;
  plan?: string | undefined;
  /** What the answer must look like. */
  output?: JsonSchema | undefined;
  /** The definitions whose `paths` cover a file that came with the message. */
  unlocked?: string[] | undefined;
  skill?: Skill | undefined;
  /** Set where `skill` is to run in a conversation of its own. */
  fork?: { task: string; key: string } | undefined;
  /** Set on the first message of such a conversation. */
  inherited?: { toolLists: ToolLists[]; depth: number } | undefined;
}

export interface ReplyEvent {
  type: "reply";
  step: string;
  /** User messages from this position on came too late for the request. */
  seen: number;
  message: Message;
  stopReason: StopReason;
  /** The provider broke off a long turn of its own, and goes on when it is called again. */
  paused?: boolean | undefined;
  /** Random, and the stem of the calls' idempotency keys. */
  key: string;
  /** Absent where the reply is a fork's answer. */
  request?: {
    model: string;
    counted: number;
    /** How much of `counted` is in messages of plain text. */
    text?: number | undefined;
    preamble: number;
    patch?: RequestPatch | undefined;
    window?: number | undefined;
    /** The provider took the request only without this. */
    withheld?: Withheld | undefined;
  };
  usage?: Usage | undefined;
}

/** The attachments from the view's message `from` on, and the text from there up to `textUntil`. */
export interface Withheld {
  from: number;
  textUntil?: number;
}

export interface OverflowEvent {
  type: "overflow";
  step: string;
  model: string;
  /** The provider's words. Absent where the event only takes back what was learned. */
  cause?: string | undefined;
  window?: number | undefined;
  /** All that is known of the model's limits from here on. */
  limits?: LimitsState | undefined;
  /** Older logs have these two in place of `limits`. */
  report?: MeterReport | undefined;
  ceiling?: number | undefined;
}

export interface ResultEvent {
  type: "result";
  step: string;
  /** Which of the reply's calls this answers. */
  index: number;
  /** As the model sees it. */
  message: Message;
  /** The output, where `message` holds only a clip of it. */
  whole?: string | undefined;
  /** The attachments that `message` has no room for. */
  leftOut?: ToolResultPart["attachments"] | undefined;
  skill?: Skill | undefined;
  unlocked?: string[] | undefined;
}

export interface CheckpointEvent {
  type: "checkpoint";
  step: string;
  receipt: Receipt;
  state: State;
  /** Nothing was compacted. It only spares later turns the reading of what came before. */
  isShortcut?: boolean | undefined;
}

export type EndReason =
  Exclude<StopReason, "tool_calls"> | "step_limit" | "aborted" | "failed" | "awaiting_approval";

export interface Outcome<Output = unknown> {
  reason: EndReason;
  /** The text of the turn's last reply. */
  text: string;
  failure?: Failure | undefined;
  /** The answer as data, where the message came with an `output` schema and `reason` is `stop`. */
  output?: Output | undefined;
  /** The calls that wait for `decide`, where `reason` is `awaiting_approval`. */
  pending?: PendingCall[] | undefined;
}

export interface PendingCall {
  id: string;
  name: string;
  /** As the model wrote it. It fits the tool's schema. */
  input: unknown;
}

/** What a step waits for: its own call, or those of the fork that it runs. */
export interface Held {
  /** Which of the reply's calls waits. Absent for a fork that the user typed. */
  index?: number | undefined;
  calls: PendingCall[];
}

/** Only `true` lets a call run. A string tells the model why it may not. */
export type Decision = boolean | string;

export interface Decided {
  id: string;
  decision: Decision;
}

export interface ModelUsage {
  source: "model" | "summarizer" | "fork";
  /** The model's id. */
  model: string;
  usage: Usage;
}

/** Copied from the definition, so that removing its file in mid-turn lifts no limit. */
export type ToolLists = Pick<Definition, "slug" | "kind" | "dialect" | "frontmatter">;

/** A definition that has been loaded, and the text that it put in the conversation. */
export interface Skill extends ToolLists {
  text: string;
}

/** A reply's calls, until each has its result. */
export interface Round {
  key: string;
  calls: ToolCallPart[];
  started: number[];
  results: ResultEvent[];
}

/** All that is needed to go on. A checkpoint stores it, and never while a round is open. */
export interface State {
  /** Counts replies, overflows, retries, checkpoints and ends. Steps take their ids from it. */
  epoch: number;
  /** What the model sees, up to the open round's results and the inbox. */
  view: Message[];
  inbox: (UserEvent & { position: number })[];
  round?: Round | undefined;
  /** Whether the view ends in something that the model has yet to answer. */
  awaitsReply: boolean;
  /** How the turn ends if no message comes first. */
  ending?: Outcome | undefined;
  /** How the last turn ended. */
  outcome?: Outcome | undefined;
  /** Replies since the user last wrote, and the last one's text. */
  replies: number;
  lastText: string;
  compactionAsked?: { instructions?: string | undefined } | undefined;
  hasRecap: boolean;
  /** A hash of the last request's system prompt and tools. */
  preamble?: number | undefined;
  patch?: RequestPatch | undefined;
  /** What one model's usage and overflows have taught. */
  calibration?: (LimitsState & { model: string }) | undefined;
  plan?: string | undefined;
  /** Oldest first. */
  skills: Skill[];
  toolLists: ToolLists[];
  unlocked: string[];
  depth: number;
  recentMessageIds: string[];
  output?: { schema: JsonSchema; retries: number } | undefined;
  /** What the open steps wait for, and what has been decided of that. */
  held?: Held[] | undefined;
  decided?: Decided[] | undefined;
  /** The last approvals of earlier steps, so that a late decision is not taken for a new call's. */
  settled?: { id: string; isApproved: boolean }[] | undefined;
  /** What the newest turn has cost. */
  spent?: ModelUsage[] | undefined;
  /** Characters that the log has gained since the last checkpoint, and that the view leaves out. */
  unseen?: number | undefined;
}
