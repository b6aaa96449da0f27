import { COMPACT_SENTINEL } from "../constants.js";

const REASONING = /^\s*<(think|thinking|thought|reasoning)>[^]*?(?:<\/\1>|$)/i;

// How models spell a call when the server does not parse it: as a tag, as a special token, or as JSON.
const SPELLED_CALL = [
  /^[^\S\n\r\u2028\u2029]*<[|｜]{0,2}(?:[\w｜|]{1,40}[:｜|])?(?:tool[_▁ -]?(?:call|use|code)|function[_ -]?call|function=|invoke\b|tool name=|python_tag)/im,
  /^[^\S\n\r\u2028\u2029]*(?:\[TOOL_(?:CALLS?|REQUEST)\]|```tool_(?:code|call))/m,
  /^(?:```\w*\s*)?(?:\[\s*)?\{(?=[^]{0,300}"(?:name|tool|tool_name|function)"\s*:)(?=[^]{0,300}"(?:arguments|args|parameters|input)"\s*:)/,
  /^(?:functions\.)?[\w-]+\((?:\{[^]*\}|\w+=[^]*)\)$/,
];

/** The summary in a summariser's reply. Throws where there is none. */
export function summaryIn(reply: unknown): string {
  if (typeof reply !== "string") throw new Error("the reply was not text");
  if (reply.trim() === "") throw new Error("the reply was blank");
  const summary = reply.replace(REASONING, "").trim();
  if (summary === "") throw new Error("the reply held only reasoning");
  if (summary === COMPACT_SENTINEL) throw new Error("the reply reported a failure");
  if (SPELLED_CALL.some((pattern) => pattern.test(summary))) {
    throw new Error("the reply was a tool call");
  }
  return summary.toWellFormed();
}
