import { fromJson, inputObject, isBlank, isFields } from "./fields.js";
import type { ResultPlacement } from "./format.js";
import { withExactType } from "./media.js";
import type {
  MediaPart,
  Message,
  Part,
  Role,
  TextPart,
  ToolCallPart,
  ToolResultPart,
} from "./message.js";
import { isOwnPart } from "./native.js";
import { notice } from "./notices.js";
import { isAnswer } from "./pairing.js";

/** What an API takes, as far as messages from elsewhere must be fitted to it. */
export interface Dialect {
  name: string;
  results: ResultPlacement;
  /** Where system messages may stand. Any other becomes a labelled user turn. */
  system: "anywhere" | "leading" | "apart";
  /** If false, a result's media follows it in a user turn. */
  mediaInResults: boolean;
  /** Results are matched with calls by their order. */
  resultsInOrder?: boolean;
  /** Neighbours of one role must be merged. */
  alternates?: boolean;
  /** Calls need no id, and a tool's name may hold more than letters, digits, `_` and `-`. */
  idsOptional?: boolean;
  /** Asked of media, reasoning and approvals that came from elsewhere. */
  accepts(part: Part, role: Role): boolean;
  /** Fits a result to its call, where the API has several kinds of each. */
  answer?(result: ToolResultPart, call: ToolCallPart): ToolResultPart;
}

/** Splits one foreign message into messages of one role each, with only parts that the API takes. */
export function adaptParts(message: Message, dialect: Dialect, isLeading: boolean): Message[] {
  const keepsSystem = dialect.system === "anywhere" || (dialect.system === "leading" && isLeading);
  const isDemoted = message.role === "system" && !keepsSystem;
  const role = isDemoted || message.role === "tool" ? "user" : message.role;
  const messages: Message[] = [];
  let results: Part[] = [];

  function add(to: Role, part: Part): void {
    const last = messages.at(-1);
    if (last?.role === to) last.parts.push(part);
    else messages.push({ role: to, parts: [part] });
  }

  function endRound(): void {
    for (const result of results) add("tool", result);
    results = [];
  }

  for (const part of message.parts) {
    if (part.type === "tool" && !isOwnPart(part, dialect.name)) {
      const { name, input, output, isError = false } = part;
      add("assistant", adaptCall({ type: "tool-call", id: "", name, input }, dialect));
      results.push(adaptResult({ type: "tool-result", id: "", name, output, isError }, dialect));
    } else if (part.type === "tool-call") {
      add("assistant", adaptCall(part, dialect));
    } else if (part.type === "tool-result") {
      results.push(adaptResult(part, dialect));
    } else {
      const kept = adaptContent(part, role, dialect);
      if (kept && isAnswer(kept)) results.push(kept);
      else if (kept) {
        endRound();
        add(role, kept);
      }
    }
  }
  endRound();
  const hasOpaque = message.parts.some(({ type }) => type === "opaque");
  if (message.role === "user" && hasOpaque && messages.at(-1)?.role !== "user") {
    // The assistant went on to answer this turn, so the turn must not vanish.
    add("user", notice("content that only another API takes was left out"));
  }
  if (isDemoted && messages[0]?.role === "user")
    messages[0].parts.unshift(notice("system message"));
  return messages;
}

function adaptContent(part: Part, role: Role, dialect: Dialect): Part | undefined {
  // Always a copy: parts are later told apart by identity, and a caller may use one twice.
  if (isOwnPart(part, dialect.name)) return { ...part };
  if (part.type === "text") return isBlank(part.text) ? undefined : part;
  if (part.type === "media") return adaptMedia(part, role, dialect) ?? leftOut(part);
  if (part.type === "reasoning" && role !== "assistant") return undefined;
  return part.type !== "opaque" && dialect.accepts(part, role) ? { ...part } : undefined;
}

function adaptMedia(part: MediaPart, role: Role, dialect: Dialect): MediaPart | undefined {
  const media = withExactType(part);
  const isAtHand = media.data !== undefined || media.url !== undefined;
  return isAtHand && role !== "system" && dialect.accepts(media, role) ? media : undefined;
}

function leftOut({ mediaType }: MediaPart): TextPart {
  return notice(`an attachment (${mediaType.replace(/[^\w/*.+-].*/s, "")}) was left out`);
}

function adaptCall(call: ToolCallPart, dialect: Dialect): ToolCallPart {
  if (isOwnPart(call, dialect.name)) return { ...call };
  if (isFields(fromJson(call.input))) return { ...call };
  return { ...call, input: JSON.stringify(inputObject(call.input)) };
}

function adaptResult(part: ToolResultPart, dialect: Dialect): ToolResultPart {
  if (isOwnPart(part, dialect.name)) return { ...part };
  const { attachments: given = [], ...result } = part;
  const attachments: typeof given = [];
  const lines = isBlank(part.output) ? [] : [part.output];
  for (const item of given) {
    if (isOwnPart(item, dialect.name)) attachments.push(item);
    else if (item.type === "media") {
      const media = adaptMedia(item, "user", dialect);
      if (media) attachments.push(media);
      else lines.push(leftOut(item).text);
    }
  }
  // Anthropic rejects an error with no content, and elsewhere it would read as a success.
  if (part.isError && lines.length === 0) lines.push(notice("the call failed").text);
  return {
    ...result,
    output: lines.join("\n"),
    ...(attachments.length > 0 && { attachments }),
  };
}
