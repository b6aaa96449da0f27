// What a call gave, cut to its share of the window. The log keeps all of it.
import { clip } from "@windrow/compaction";
import type { MediaPart, ToolCallPart } from "@windrow/messages";
import * as z from "zod";
import type { ResultEvent } from "../log/events.js";
import { resultMessage, type Result } from "../log/messages.js";
import { hasAttachments } from "../log/withheld.js";
import { SKILL_SHARE } from "../skills.js";
import { roomOf, type Context } from "../steps/context.js";

const RESULT = { share: 0.25, least: 50, most: 10_000 };
/** The share of the room that the attachments of one reply's results may take together. */
const ATTACHMENT_SHARE = 0.75;

export type Answer = Result & Pick<ResultEvent, "skill" | "unlocked">;

export function resultLimit(context: Context): number {
  const { maxResultTokens = RESULT.most } = context.settings;
  const share = Math.floor(roomOf(context) * RESULT.share);
  return Math.min(maxResultTokens, Math.max(RESULT.least, share));
}

export function asStored(
  context: Context,
  call: ToolCallPart,
  { skill, unlocked, ...given }: Answer,
): Omit<ResultEvent, "type" | "step" | "index"> {
  const { settings } = context;
  const { leftOut, ...result } = withAttachmentsThatFit(context, call, given);
  const whole = result.output.toWellFormed();
  const message = resultMessage(call, { ...result, output: whole });
  const stored = { message, leftOut, skill, unlocked };
  const limit = resultLimit(context);
  const maxTokens = skill ? Math.max(limit, Math.floor(roomOf(context) * SKILL_SHARE)) : limit;
  if (settings.sizeOf(message) <= maxTokens) return stored;

  const output = clip(whole, { ...settings.counting, maxTokens, recallTool: settings.recallTool });
  if (output === whole) return stored;
  return { ...stored, message: resultMessage(call, { ...result, output }), whole };
}

/** A text file that has no room joins the output, and is clipped with it. */
function withAttachmentsThatFit(
  context: Context,
  call: ToolCallPart,
  result: Result,
): Result & Pick<ResultEvent, "leftOut"> {
  if (!result.attachments) return result;
  let room = roomOf(context) * ATTACHMENT_SHARE;
  for (const { message } of context.log.state.round?.results ?? []) {
    if (hasAttachments(message)) room -= context.settings.sizeOf(message);
  }
  const lines = [result.output];
  const [kept, leftOut]: [typeof result.attachments, typeof result.attachments] = [[], []];
  for (const part of result.attachments) {
    const size = context.settings.sizeOf(resultMessage(call, { output: "", attachments: [part] }));
    if (size <= room && leftOut.length === 0) {
      room -= size;
      kept.push(part);
      continue;
    }
    const text = part.type === "media" ? fileText(part) : undefined;
    if (text === undefined) leftOut.push(part);
    else lines.push(text);
  }
  if (leftOut.length === 0) return { ...result, attachments: kept, output: lines.join("\n") };
  const count = `${kept.length} of ${kept.length + leftOut.length}`;
  lines.push(`[Only the first ${count} attachments had room.]`);
  return { ...result, attachments: kept, output: lines.join("\n"), leftOut };
}

function fileText({ mediaType, filename = mediaType, data }: MediaPart): string | undefined {
  const base64 = /^text\/|json$/.test(mediaType) && z.base64().safeParse(data).data;
  if (!base64) return undefined;
  return `[${filename}]\n${new TextDecoder().decode(z.util.base64ToUint8Array(base64))}`;
}
