// These rules reach into a result's own blocks, so they work on the wire's shape.
import { emptyMessages, flag } from "../define-format.js";
import { isBlank, isFields, type Fields } from "../fields.js";
import type { Problem } from "../format.js";
import type { Message } from "../message.js";
import type { AnthropicMessage } from "./types.js";

const MAX_CACHE_MARKS = 4;

function childrenOf({ content }: Fields): Fields[] {
  return Array.isArray(content) ? content.filter(isFields) : [];
}

/** A message's blocks, with those inside its results. */
function blocksOf(message: Fields): Fields[] {
  return childrenOf(message).flatMap((block) => [...childrenOf(block), block]);
}

function isBlankBlock({ type, text }: Fields): boolean {
  return type === "text" && typeof text === "string" && isBlank(text);
}

function hasBlankText(message: Fields): boolean {
  const { content } = message;
  return typeof content === "string" ? isBlank(content) : blocksOf(message).some(isBlankBlock);
}

function setsConfig(message: Fields = {}): boolean {
  return message.output_config != null;
}

function marksIn(message: Fields): number {
  return blocksOf(message).filter((block) => block.cache_control != null).length;
}

/** How many marks must go. The oldest do, since a later mark covers all that is before it. */
function excessMarks(messages: readonly AnthropicMessage[]): number {
  return messages.reduce((sum, message) => sum + marksIn(message), -MAX_CACHE_MARKS);
}

export function checkAnthropic(
  pairing: Problem[],
  messages: Message[],
  wire: readonly AnthropicMessage[],
): Problem[] {
  let excess = excessMarks(wire);
  const tooMany = `A request takes at most ${MAX_CACHE_MARKS} cache_control marks.`;
  return [
    ...pairing,
    ...emptyMessages(messages, (m, at) => m.parts.length === 0 && !setsConfig(wire[at])),
    ...flag(wire, "blank-text", "A text is empty or only white space.", hasBlankText),
    ...flag(wire, "too-many-cache-marks", tooMany, (message) => {
      const marks = excess > 0 ? marksIn(message) : 0;
      excess -= marks;
      return marks > 0;
    }),
  ];
}

export function mendAnthropic(messages: readonly AnthropicMessage[]): AnthropicMessage[] {
  let excess = excessMarks(messages);

  function mendBlocks(parent: Fields, isMessage: boolean): Fields[] {
    return childrenOf(parent).flatMap((block) => {
      const hasChildren = isMessage && Array.isArray(block.content);
      const mended = { ...block, ...(hasChildren && { content: mendBlocks(block, false) }) };
      if (block.cache_control != null && excess-- > 0) delete (mended as Fields).cache_control;
      return isBlankBlock(block) ? [] : [mended];
    });
  }

  return messages.flatMap((message) => {
    if (!hasBlankText(message) && (excess <= 0 || marksIn(message) === 0)) return [message];
    const content = mendBlocks(message, true);
    return content.length > 0 ? [{ ...message, content }] : [];
  });
}
