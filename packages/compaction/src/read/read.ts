// Step 1, read: messages become facts.
import type { MediaPart, Message, Part } from "@windrow/messages";
import { noteInMask, originOf, withoutClipMarker } from "../markers.js";
import { attachedText, opaqueText } from "../opaque.js";
import { oneLine } from "../text.js";
import { ruleFor } from "../tool-rules.js";
import { readCalls, type ReadOptions } from "./all-calls.js";
import { enterCall, trackCall, type Reading } from "./calls.js";
import { resultText } from "./envelope.js";
import { callsByResult } from "./exchanges.js";
import { GAP, isUsers, type Facts, type Said } from "./facts.js";
import { indexFiles, listFiles, noteOutsideChanges } from "./files.js";
import type { FinishedCall } from "./finished-call.js";
import { findMark } from "./harnesses.js";
import { followNotice } from "./jobs.js";
import type { Call } from "./spelled-call.js";
import { resultMark, skillNamedBy, usersWords } from "./user-text.js";

/**
 * Reads what follows a recap's facts. Messages that stay in the request tell what matters now, but
 * no claim about the past rests on them: the caller may still edit or regenerate them.
 */
export type Reader = (stays: (message: Message) => boolean) => Facts;

type Words = Pick<Said, "by" | "text">;

function attachmentWords(media: MediaPart, role: Message["role"]): Words {
  const name = oneLine(
    media.filename ?? (media.url?.startsWith("http") ? media.url : media.mediaType),
    200,
  );
  return {
    by: "attachment",
    text: [`${name}, from the ${role}`, attachedText(media)].filter(Boolean).join(":\n"),
  };
}

function wordsIn(part: Part, role: Message["role"]): Words | undefined {
  if (part.type === "media") return attachmentWords(part, role);
  if (part.type === "opaque" && role === "user" && part.callId === undefined)
    return { by: "harness", text: opaqueText(part) };
  if (part.type !== "text" || part.text.startsWith("[windrow:")) return undefined;
  const text = withoutClipMarker(part.text, GAP).trim();
  if (role === "assistant") return { by: "assistant", text };
  // A heading whose result is the next text.
  if (resultMark(text)?.rest === "" && findMark("result", text)) return undefined;
  const own = role === "user" && usersWords(text);
  const note = noteInMask(text);
  const notice = text.startsWith("<harness>") ? text.replace(/<\/?harness>/g, "").trim() : text;
  return own
    ? { by: "user", text: own }
    : { by: "harness", text: note === undefined ? notice : `${note} ${GAP}`.trim() };
}

/** The texts of a user's message that hold some of the files that a harness pasted into it. */
function attachedTexts({ role, parts }: Message): Map<Part, Words> {
  const texts = role === "user" ? parts.filter((part) => part.type === "text") : [];
  const pasted = findMark("attachments", texts.map(({ text }) => text).join("\n"));
  const attached = new Map<Part, Words>();
  let offset = 0;
  for (const part of pasted ? texts : []) {
    const [start, end] = [(pasted?.start ?? 0) - offset, (pasted?.end ?? 0) - offset];
    offset += part.text.length + 1;
    if (start >= part.text.length || end <= 0) continue;
    const [before, after] = [part.text.slice(0, Math.max(0, start)), part.text.slice(end)].map(
      usersWords,
    );
    const own = `${before} ${GAP} ${after}`.trim();
    attached.set(
      part,
      before || after ? { by: "user", text: own } : { by: "attachment", text: part.text.trim() },
    );
  }
  return attached;
}

/** A request is open until the assistant ends a turn with words. */
function markOpenRequests(facts: Facts, lastAnswer: number): void {
  for (const event of facts.events) {
    if (event.type === "said" && isUsers(event) && event.at < lastAnswer) event.isOpen = false;
  }
}

/** The calls before the last `closely` characters of calls and results. */
function oldCalls(calls: ReadonlyMap<Part, Call>, closely: number): Set<Part> {
  const all = [...calls];
  let left = closely;
  const last = all.findLastIndex(
    ([result, { input }]) => (left -= input.length + resultText(result).length) < 0,
  );
  return new Set(all.slice(0, Math.max(0, last)).map(([result]) => result));
}

/**
 * Only the last `closely` characters of calls and results are read line by line, so that the time
 * follows the limit more than the conversation. Of older calls it reads what they did and how they ended.
 */
export function createReader(
  previous: Facts,
  messages: readonly Message[],
  options: ReadOptions,
  closely: number,
): Reader {
  const calls = callsByResult(messages);
  const old = oldCalls(calls, closely);
  let finished: Map<Part, FinishedCall> | undefined;

  return (stays) => {
    finished ??= readCalls(calls, old, options);
    const events = previous.events.map((event) => ({ ...event }));
    const reading: Reading = {
      ...previous,
      events: new Set(events),
      files: indexFiles(previous.files),
      byLabel: new Map(),
      jobs: new Map(),
    };
    for (const event of events) if (event.type === "called") trackCall(reading, event);
    const referTo = (text: string): string | undefined =>
      options.recallTool ? originOf(text).reference : undefined;
    let at = 0;
    let lastAnswer = -Infinity;
    /** The step of a reply with words, until a call shows that its turn went on. */
    let answer: number | undefined;
    /** The text of the reply, where it may spell out the call that the next result answers. */
    let reply: Part | undefined;
    let skillFollows = false;

    for (const message of messages) {
      const { role, parts } = message;
      const isKept = stays(message);
      const attached = attachedTexts(message);
      if (role === "assistant") [at, skillFollows] = [at + 1, false];
      for (const part of parts) {
        const call = calls.get(part);
        if (role !== "assistant" && !isKept) noteOutsideChanges(reading.files, resultText(part));
        if (call || part.type === "tool-call") answer = undefined;
        const read = finished.get(part);
        if (call && read) {
          const kept = isKept
            ? { call: "type" in call ? (call as Part) : (reply ?? part), result: part }
            : undefined;
          enterCall(reading, read, {
            at,
            kept,
            isOld: old.has(part),
            worth: ruleFor(call.name, options)?.worth,
            reference: read.lines.length > 0 ? referTo(resultText(part)) : undefined,
          });
          skillFollows =
            read.intent.skill !== undefined &&
            skillNamedBy(read.text) !== undefined &&
            read.lines.length === 0;
          continue;
        }
        const words = attached.get(part) ?? wordsIn(part, role);
        if (!words?.text) continue;
        const skill = role !== "assistant" && skillNamedBy(words.text);
        if (skill && !isKept)
          reading.skills = [...reading.skills.filter((name) => name !== skill), skill];
        // A skill's text can be loaded again, so its name is all that is worth keeping.
        const isSkill =
          skill || (skillFollows && words.by === "user" && words.text.startsWith("#"));
        skillFollows = false;
        if (isSkill) continue;

        if (words.by === "harness" && !isKept) followNotice(reading.jobs, words.text);
        if (words.by === "assistant") [answer, reply] = [at, part];
        if (words.by === "user") lastAnswer = answer ?? lastAnswer;
        const reference =
          part.type === "text" && words.text.length > 200 ? referTo(part.text) : undefined;
        reading.events.add({
          type: "said",
          ...words,
          at,
          keptIn: isKept ? part : undefined,
          reference,
          ...(words.by === "user" && { isOpen: true }),
        });
      }
    }
    const { todos, skills, omitted } = reading;
    const facts: Facts = {
      events: [...reading.events],
      files: listFiles(reading.files),
      todos,
      skills,
      omitted,
    };
    const next = facts.events.find((event) => event.at >= 0 && !event.keptIn);
    if (next) next.followsGap = previous.endsInGap;
    else facts.endsInGap = previous.endsInGap;
    markOpenRequests(facts, answer ?? lastAnswer);
    return facts;
  };
}
