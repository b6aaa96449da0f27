import { createHash } from "node:crypto";
import { digest, newKey } from "../signing.js";
import type { Problem, StrictServerOptions } from "../types.js";
import { at, isBefore, isThinking, type Block, type Body, type Turn } from "./request.js";
import { BINDING_BETA } from "./rules.js";

/** Where a thinking block stands: after this content, and after this other thinking block. */
export interface Place {
  prefix: string;
  previous: string;
}

const NONE = "first";

export function sign(
  { prefix, previous }: Place,
  text: string,
): { key: string; signature: string } {
  const key = newKey();
  return { key, signature: [key, prefix, previous, digest(key, prefix, previous, text)].join("_") };
}

function verify(block: Block): (Place & { key: string }) | undefined {
  const signature = block.signature ?? block.data ?? "";
  const [key = "", prefix = "", previous = ""] = signature.split("_");
  const expected = [key, prefix, previous, digest(key, prefix, previous, block.thinking ?? "")];
  return signature === expected.join("_") ? { key, prefix, previous } : undefined;
}

/** The id of a call tells how many thinking blocks came with it, so that a loss shows. */
export const newCallId = (thinkingBlocks: number): string => `toolu_${newKey()}_${thinkingBlocks}`;

function* openRoundProblems(turns: Turn[]): Generator<Problem> {
  const turn = turns.filter(({ role }) => role !== "system").at(-2);
  const call = turn?.blocks.findLast((block) => block.type === "tool_use");
  const sent = Number(/^toolu_[0-9a-f]{16}_(\d)$/.exec(call?.id ?? "")?.[1] ?? 0);
  if (turn && turn.blocks.filter(isThinking).length < sent)
    yield at(
      `${turn.path}.content.0`,
      "missing-reasoning",
      "`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified. These blocks must remain as they were in the original response.",
    );
}

const unmarked = <T extends { cache_control?: unknown }>({ cache_control, ...rest }: T): object =>
  rest;

export interface ThinkingCheck {
  problems: Problem[];
  /** The paths of the blocks that `drop_block` removes. */
  dropped: Set<string>;
  /** The place of the reply's own thinking. */
  next: Place;
}

export function checkThinking(
  body: Body,
  turns: Turn[],
  options: StrictServerOptions,
): ThinkingCheck {
  const { boundThinking = !isBefore(5.1, body.model) } = options;
  // Leaving out all thinking is the documented cure for an edit, except under a fixed budget.
  const isAllLeftOut =
    body.thinking?.type !== "enabled" && !turns.some(({ blocks }) => blocks.some(isThinking));
  const mayStrip = options.allowStrippedToolRound ?? isAllLeftOut;
  const problems = mayStrip ? [] : [...openRoundProblems(turns)];
  const dropped = new Set<string>();
  const drops = body.thinking?.block_binding?.prefix_mismatch_behavior === "drop_block";
  const hash = createHash("sha256");
  hash.update(JSON.stringify([body.system.map(unmarked), body.tools.map(unmarked)]));
  const prefix = (): string => hash.copy().digest("hex").slice(0, 16);
  let previous = NONE;

  for (const { role, blocks } of turns)
    for (const block of blocks) {
      const { path, content, ...rest } = block;
      if (!isThinking(block)) {
        hash.update(JSON.stringify([role, unmarked(rest), content.map(unmarked)]));
        continue;
      }
      const invalid = `Invalid \`signature\` in \`${block.type}\` block`;
      const made = verify(block);
      // The oldest blocks may go. After the first that is kept, none may be missing or put back.
      const inPlace =
        made?.prefix === prefix() && (previous === NONE || made.previous === previous);
      if (!made) problems.push(at(path, "changed-reasoning", invalid));
      else if (inPlace || !boundThinking) previous = made.key;
      else if (drops) dropped.add(path);
      else
        problems.push(
          at(
            path,
            "stale-thinking",
            `${invalid}. The block is bound to a different conversation. Remove the block, or set \`thinking.block_binding.prefix_mismatch_behavior\` to "drop_block". That setting requires the \`${BINDING_BETA}\` value in the \`anthropic-beta\` header.`,
          ),
        );
    }
  return { problems, dropped, next: { prefix: prefix(), previous } };
}
