// The rules for what newer betas put among the messages: system turns, summaries and hosted tools.
import type { Problem } from "../types.js";
import { at, type Block, type Turn } from "./request.js";

const endsInHostedResult = (turn: Turn): boolean =>
  !!turn.blocks.at(-1)?.type.endsWith("_tool_result");

function* systemPlacement(turns: Turn[]): Generator<Problem> {
  for (const [index, { role, path }] of turns.entries()) {
    if (role !== "system") continue;
    const [before, after] = [turns[index - 1], turns[index + 1]];
    if (!before || (before.role !== "user" && !endsInHostedResult(before)))
      yield at(path, "system-placement", "role 'system' must follow a 'user' message");
    else if (after?.role === "user")
      yield at(
        path,
        "system-placement",
        "role 'system' must precede an 'assistant' message or end the array",
      );
  }
}

function* compactionPlacement(blocks: Block[]): Generator<Problem> {
  for (const [index, { type, signature, path }] of blocks.entries())
    if (type === "compaction" && signature && index > 0)
      yield at(
        path,
        "compaction-misplaced",
        "compaction_block_misplaced: it must be the first block",
      );
}

function* hostedCalls(blocks: Block[]): Generator<Problem> {
  const calls = new Set<string | undefined>();
  for (const { type, id, tool_use_id, caller, path } of blocks) {
    if (type.endsWith("_tool_use")) calls.add(id);
    else if (type.endsWith("_tool_result") && !calls.has(tool_use_id))
      yield at(path, "orphan-result", `unexpected \`tool_use_id\` found in \`${type}\` blocks`);
    if (caller?.tool_id && !calls.has(caller.tool_id))
      yield at(path, "orphan-caller", `source tool \`${caller.tool_id}\` not found`);
  }
}

function* toolChanges(blocks: Block[], declared: string[]): Generator<Problem> {
  const known = new Set(declared);
  for (const { tool, path } of blocks) {
    if (tool?.definition?.name) known.add(tool.definition.name);
    else if (tool?.type === "tool_reference" && !known.has(tool.name ?? ""))
      yield at(path, "unresolved-tool", `tool_reference_unresolved: ${tool.name}`);
  }
}

export function* historyProblems(turns: Turn[], tools: string[]): Generator<Problem> {
  const blocks = turns.flatMap((turn) => turn.blocks);
  yield* systemPlacement(turns);
  yield* compactionPlacement(blocks);
  yield* hostedCalls(blocks);
  yield* toolChanges(blocks, tools);
}
