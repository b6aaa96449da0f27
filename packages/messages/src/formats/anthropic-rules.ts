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

function hasAny(message: Fields, blocks: Set<Fields>): boolean {
  return blocks.size > 0 && childrenOf(message).some((block) => blocks.has(block));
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

/**
 * The halves of calls that Anthropic ran itself: a result with no call, and a call that has no
 * result although the user has spoken since. A paused turn, or a script that awaits a tool, is whole.
 */
function loneHalves(messages: readonly AnthropicMessage[]): Set<Fields> {
  const lone = new Set<Fields>();
  const open = new Map<unknown, { block: Fields; index: number }>();
  let lastSpoken = -1;
  messages.forEach((message: Fields, index) => {
    const blocks = childrenOf(message);
    if (message.role === "user" && !blocks.some(({ type }) => type === "tool_result"))
      lastSpoken = index;
    if (message.role !== "assistant") return;
    for (const block of blocks) {
      const type = String(block.type);
      if (type.endsWith("_tool_use")) open.set(block.id, { block, index });
      else if (type.endsWith("_tool_result") && !open.delete(block.tool_use_id)) lone.add(block);
    }
  });
  for (const { block, index } of open.values()) if (index < lastSpoken) lone.add(block);
  return lone;
}

export function checkAnthropic(
  pairing: Problem[],
  messages: Message[],
  wire: readonly AnthropicMessage[],
): Problem[] {
  let excess = excessMarks(wire);
  const tooMany = `A request takes at most ${MAX_CACHE_MARKS} cache_control marks.`;
  const lone = loneHalves(wire);
  const half = "A call that the provider ran lacks its result, or such a result lacks its call.";
  return [
    ...pairing,
    ...flag(wire, "half-server-call", half, (message) => hasAny(message, lone)),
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
  const lone = loneHalves(messages);

  function mendBlocks(parent: Fields, isMessage: boolean): Fields[] {
    return childrenOf(parent).flatMap((block) => {
      const hasChildren = isMessage && Array.isArray(block.content);
      const mended = { ...block, ...(hasChildren && { content: mendBlocks(block, false) }) };
      if (block.cache_control != null && excess-- > 0) delete (mended as Fields).cache_control;
      return isBlankBlock(block) || lone.has(block) ? [] : [mended];
    });
  }

  return messages.flatMap((message) => {
    const hasExcessMark = excess > 0 && marksIn(message) > 0;
    if (!hasBlankText(message) && !hasExcessMark && !hasAny(message, lone)) return [message];
    const content = mendBlocks(message, true);
    return content.length > 0 ? [{ ...message, content }] : [];
  });
}
