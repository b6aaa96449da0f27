import type { Message, Part } from "@windrow/messages";
import { noteInMask, originOf } from "../markers.js";
import type { Settings } from "../options.js";
import { head, oneLine } from "../text.js";
import { callsByResult } from "./exchanges.js";
import { mapLists, type Ledger } from "./ledger.js";
import { readCall } from "./reading.js";
import { extractRequests, type Turn } from "./requests.js";
import { isObservation, skillLoadedBy, usersWords } from "./user-text.js";
import { add, recordCall, workFrom, type Work } from "./work.js";

const NOTICE_LENGTH = 160;
const REMARK_LENGTH = 1000;
const MOST_REMARKS = 12;

/** The start of a text that is neither the user's nor a result, and where to find the rest. */
export function noticeOf(text: string): string {
  const skill = skillLoadedBy(text);
  if (skill) return `<skill name="${oneLine(skill, 120)}">`;
  const [, tag = "harness"] = /^\s*<([\w -]+)>/.exec(text) ?? [];
  const pieces = head(text, 2000)
    .split(/<\/?[\w -]+>/)
    .map((piece) => piece.trim());
  // Between a notice's tags, sentences tell more than ids do.
  const sentences = pieces.filter((piece) => piece.includes(" "));
  const said = (sentences.length > 0 ? sentences : [...new Set(pieces)]).join(" ");
  return oneLine(tag === "harness" ? said : `[${tag}] ${said}`, NOTICE_LENGTH);
}

function recordNotice(work: Work, text: string, origin: string): void {
  if (text.startsWith("[windrow:") || text.trim() === "") return;
  const skill = skillLoadedBy(text);
  if (skill) return add(work, "skills", oneLine(skill, 120));
  const notice = oneLine(noteInMask(text) ?? noticeOf(text), NOTICE_LENGTH + 1);
  const reference = noteInMask(text) ? /w\d{9}/.exec(text)?.[0] : originOf(text).reference;
  add(work, "notices", `${origin}: ${notice}${notice.endsWith("…") ? ` (ref ${reference})` : ""}`);
}

function recordPart(work: Work, part: Part, role: Message["role"], remarks: string[]): void {
  if (part.type === "media") {
    const name = oneLine(part.filename ?? part.mediaType, NOTICE_LENGTH);
    add(work, "notices", `${role} attached: ${name}`);
  }
  if (part.type !== "text") return;
  if (role === "assistant") {
    // A line that only announces the next call says nothing once that call is gone.
    if (!/^\[windrow|^[^\n]{0,200}:\s*$/.test(part.text)) remarks.push(part.text);
  } else if (role !== "user") recordNotice(work, part.text, role);
  else if (!usersWords(part.text) && !isObservation(part.text))
    recordNotice(work, part.text, "harness");
}

/** `previous` with what the user said and the agent did in the folded ones of `turns`. */
export function extractLedger(
  previous: Ledger,
  turns: readonly Turn[],
  settings: Settings,
): Ledger {
  const folded = turns.filter(({ isFolded }) => isFolded).map(({ message }) => message);
  const work = workFrom(previous);
  const remarks = [...previous.lists.remarks];
  const calls = callsByResult(folded);
  for (const { role, parts } of folded) {
    for (const part of parts) {
      const call = calls.get(part);
      if (call) recordCall(work, readCall(call, part, settings));
      else recordPart(work, part, role, remarks);
    }
  }
  work.lists.remarks.clear();
  for (const remark of remarks.slice(-MOST_REMARKS))
    add(work, "remarks", oneLine(remark, REMARK_LENGTH));

  return {
    ...extractRequests(previous, turns),
    lists: mapLists((list) => [...work.lists[list].values()]),
    omitted: previous.omitted,
  };
}
