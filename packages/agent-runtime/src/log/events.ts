// Events are a stored format: what is written here must stay readable in every release.
import type { Receipt } from "@windrow/compaction";
import type { Definition } from "@windrow/definitions";
import type { Message, RequestPatch, ToolCallPart } from "@windrow/messages";
import type { StopReason, Usage } from "@windrow/model-adapters";
import type { MeterReport, MeterState } from "@windrow/tokens";
import * as z from "zod";
import { AgentError, faultIn, type Failure } from "../errors.js";

export const VERSION = 1;

/** One entry of a conversation's log. It is plain JSON. `at` is in milliseconds since 1970. */
export type LogEvent = { v: typeof VERSION; at: number } & EventBody;

export type EventBody =
  | UserEvent
  | ReplyEvent
  | OverflowEvent
  | { type: "started"; step: string; index: number }
  | ResultEvent
  | { type: "compact"; instructions?: string | undefined }
  | { type: "checkpoint"; step: string; receipt: Receipt; state: State }
  | ({ type: "end" } & Outcome);

export interface UserEvent {
  type: "user";
  id: string;
  message: Message;
  plan?: string | undefined;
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
  /** Random, and the stem of the calls' idempotency keys. */
  key: string;
  /** Absent on a fork's answer. */
  request?: { model: string; counted: number; preamble: number; patch?: RequestPatch | undefined };
  usage?: Usage | undefined;
}

export interface OverflowEvent extends Partial<Limits> {
  type: "overflow";
  step: string;
  model: string;
  /** The least that the server can have counted in the input. */
  report?: MeterReport | undefined;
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
  skill?: Skill | undefined;
  unlocked?: string[] | undefined;
}

export type EndReason = Exclude<StopReason, "tool_calls"> | "step_limit" | "aborted" | "failed";

export interface Outcome {
  reason: EndReason;
  /** The text of the turn's last reply. */
  text: string;
  failure?: Failure | undefined;
}

/** Copied from the definition, so that removing its file in mid-turn lifts no limit. */
export type ToolLists = Pick<Definition, "slug" | "kind" | "dialect" | "frontmatter">;

/** A definition that has been loaded, and the text that it put in the conversation. */
export interface Skill extends ToolLists {
  text: string;
}

/** What overflows have taught. */
interface Limits {
  /** The window that the server stated, in its tokens. */
  window: number | undefined;
  /** The most that we may count in a request, where what the server stated did not explain it. */
  ceiling: number | undefined;
}

export interface Calibration extends Partial<Limits> {
  model: string;
  meter?: MeterState | undefined;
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
  /** Counts replies, overflows, checkpoints and ends. Steps take their ids from it. */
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
  /** Overflows since the last reply. */
  overflows: number;
  compactionAsked?: { instructions?: string | undefined } | undefined;
  hasRecap: boolean;
  /** A hash of the last request's system prompt and tools. */
  preamble?: number | undefined;
  patch?: RequestPatch | undefined;
  calibration?: Calibration | undefined;
  plan?: string | undefined;
  /** Oldest first. */
  skills: Skill[];
  toolLists: ToolLists[];
  unlocked: string[];
  depth: number;
  recentMessageIds: string[];
}

const count = z.int().min(0);
const part = z
  .object({ type: z.string(), text: z.string().optional(), output: z.string().optional() })
  .refine(({ type, text }) => type !== "text" || text !== undefined, "has no text");
const message = z.object({ role: z.string(), parts: z.array(part) });
const event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("user"), id: z.string(), message }),
  z.object({ type: z.literal("reply"), seen: count, key: z.string(), message }),
  z.object({ type: z.literal("overflow"), model: z.string() }),
  z.object({ type: z.literal("started"), index: count }),
  z.object({ type: z.literal("result"), index: count, message }),
  z.object({ type: z.literal("compact") }),
  z.object({
    type: z.literal("checkpoint"),
    state: z.object({
      epoch: count,
      view: z.array(message),
      inbox: z.array(z.object({ message })),
    }),
  }),
  z.object({ type: z.literal("end"), reason: z.string(), text: z.string() }),
]);
const versioned = z.object({ v: z.literal(VERSION) });

/** Checks an event that a store gave back. `place` names it in an error. */
export function checkEvent(stored: LogEvent, place: string): void {
  if (Number(stored?.v) > VERSION) {
    throw new AgentError(
      "newer_log",
      `${place} has version ${stored.v}. Upgrade @windrow/agent-runtime to open it.`,
    );
  }
  const fault = faultIn(versioned, stored, "event") ?? faultIn(event, stored, "event");
  if (fault) throw new AgentError("damaged_log", `${place} is damaged. ${fault}`);
}
