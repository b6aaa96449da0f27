import { masksResult } from "../markers.js";
import { head, tail, wordsOf } from "../text.js";

const OPENING_TAG = /\s*<([A-Za-z][\w-]{0,63})(?:\s[^<>]{0,300})?>/y;
const CLOSING_TAG = /<\/([A-Za-z][\w-]{0,63})>$/;

// A tag's name says who wrote what is in it. These are kinds of words, not any one harness's tags.
const HARNESS_WORD =
  /^(?:system|reminder|environment|context|notification|command|stdout|stderr|ide|hook|caveat|aborted|plugins|instructions|response|result|output)$/;
const HARNESS_TAG =
  /^(?:harness|skill|system|returncode|output|warning|observation|result|stdout|stderr|error|exception)$/;
const USER_WORD =
  /^(?:user|customer|task|query|request|question|issue|description|feedback|answer|prompt|message|rules?|problem|statement|input|text|windrow)$/;

const HARNESS_OPENING =
  /^\s*(?:\[(?:windrow[: ]|Request interrupted)|(?:Observation|Tool (?:result|output)):|# [^\n]{0,80}\.md instructions[^\n]*\n\s*<)/i;
/** Opens a result. What follows a tool that asks, or that ends the turn, is the user's reply. */
const RESULT_HEADING =
  /^\s*(?:\[(?!ask|\w*(?:completion|respon))\w{1,80}(?: for [^]{1,2000}?)?\] Result:|EXECUTION RESULT of \[[\w.-]{1,80}\]:)/;
const TYPED_COMMAND = /<command-name>([^<]{1,200})<\/command-name>[^]{0,400}?<command-args>/;

const QUESTION_LENGTH = 280;
/** A reply leans on what came before it if it has next to no words, or few that start as an answer. */
const BARE_REPLY = /^(?=[^]{1,30}$)\S+(?:\s+\S+){0,2}$/;
const SHORT_ANSWER =
  /^(?=[^]{1,80}$)(?:y|yes|yeah|yep|no|nope|ok|okay|sure|correct|right|fine|both|either|neither|option|number|go|do|please|just|let's|that|this|the|it|\d+|[abc])\b/i;

/** Such as `system-reminder`, which a harness also puts before or after the user's own words. */
function isHarnessAside(tag: string): boolean {
  const words = wordsOf(tag);
  return (
    tag === "harness" ||
    (words.length > 1 && words.some((word) => HARNESS_WORD.test(word)) && !isUsers(words))
  );
}

function isUsers(words: readonly string[]): boolean {
  return (
    /^(?:user|customer)$/.test(words[0] ?? "") &&
    !words.includes("hook") &&
    words[1] !== "instructions"
  );
}

function isHarnessTag(tag: string): boolean {
  const words = wordsOf(tag);
  if (words.length === 1) return HARNESS_TAG.test(tag.toLowerCase());
  return isHarnessAside(tag) || !words.some((word) => USER_WORD.test(word));
}

function withoutLeadingBlocks(text: string, matches: (tag: string) => boolean): string {
  for (let start = 0; ;) {
    OPENING_TAG.lastIndex = start;
    const tag = OPENING_TAG.exec(text)?.[1];
    const end = tag && matches(tag) ? text.indexOf(`</${tag}>`, start) : -1;
    if (end === -1) return text.slice(start);
    start = end + `</${tag}>`.length;
  }
}

function withoutTrailingAsides(text: string): string {
  for (let rest = text.trimEnd(); ;) {
    const tag = CLOSING_TAG.exec(rest.slice(-70))?.[1];
    const start = tag && isHarnessAside(tag) ? rest.lastIndexOf(`\n<${tag}>`) : -1;
    if (start === -1) return rest;
    rest = rest.slice(0, start).trimEnd();
  }
}

/** What the user wrote in a user-role text. Empty where a harness injected all of it. */
export function usersWords(text: string): string {
  if (HARNESS_OPENING.test(text) || RESULT_HEADING.test(text)) return "";
  if (withoutLeadingBlocks(text, isHarnessTag).trim() === "") return typedCommand(text);
  return withoutTrailingAsides(withoutLeadingBlocks(text, isHarnessAside)).trim();
}

/** A slash command is the harness's, but the arguments typed after it are the user's. */
function typedCommand(text: string): string {
  const match = text.trimStart().startsWith("<command-") && TYPED_COMMAND.exec(text);
  if (!match) return "";
  const start = match.index + match[0].length;
  const typed = text.slice(start, text.indexOf("</command-args>", start)).trim();
  return typed && `${match[1]} ${typed}`;
}

/** Whether a user-role text is what a command printed, as in harnesses that have no tool calls. */
export function isObservation(text: string): boolean {
  const opening =
    /^\s*(?:<(?:returncode|output|observation|stdout|tool.?(?:result|response))>|Observation:)/i;
  return opening.test(text) || RESULT_HEADING.test(text) || masksResult(text);
}

/** Whether a text only announces a result, which is then the message's next text. */
export function isResultHeading(text: string): boolean {
  return RESULT_HEADING.exec(text)?.[0] === text.trimEnd();
}

export function withoutResultHeading(text: string): string {
  return text.replace(RESULT_HEADING, "");
}

export function skillLoadedBy(text: string): string | undefined {
  const named = /<skill>\s*<name>([^<\n]+)<|<skill\s+name="([^"\n]+)"/.exec(head(text, 300));
  return named?.[1] ?? named?.[2];
}

/** The end of what the assistant said, if `reply` would make no sense without it. */
export function questionBefore(reply: string, said: string | undefined): string | undefined {
  const ending = tail(said?.trim() ?? "", QUESTION_LENGTH);
  const isShort =
    BARE_REPLY.test(reply) ||
    (/[?？]/.test(ending) && (SHORT_ANSWER.test(reply) || reply.length <= 30));
  if (!said || !isShort) return undefined;
  const whole = ending.length === said.trim().length;
  // Start at a line or a sentence where there is one, and keep the options listed before a question.
  const fromBoundary = ending.replace(/^[^]{0,120}?(?:\n|[.!] )\s*(?=\S)/, "");
  return whole ? ending : `…${fromBoundary}`;
}
