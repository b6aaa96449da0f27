import type { Problem, RuleOptions } from "../types.js";
import { isCall, isFromModel, isOutput, type Body, type Item } from "./request.js";

export const at = (index: number, rule: string, message: string): Problem => ({
  rule,
  path: `input[${index}]`,
  message,
});

export const loneReasoning = (index: number, { id }: Item): Problem =>
  at(
    index,
    "lone-reasoning",
    `Item '${id}' of type 'reasoning' was provided without its required following item.`,
  );

export const notFound = (index: number, { id }: Item): Problem =>
  at(
    index,
    "item-not-found",
    `Item with id '${id}' not found. Items are not persisted when \`store\` is set to false.`,
  );

function* pairing(input: Item[], { allowPendingCalls }: RuleOptions): Generator<Problem> {
  const waiting = new Map<Item["call_id"], number>();
  const unanswered = (id: Item["call_id"], index: number): Problem =>
    at(index, "missing-result", `No tool output found for function call ${id}.`);

  for (const [index, item] of input.entries()) {
    const id = item.call_id;
    if (isCall(item)) {
      const earlier = waiting.get(id);
      if (earlier !== undefined) yield unanswered(id, earlier);
      waiting.set(id, index);
    } else if (isOutput(item) && !waiting.delete(id))
      yield at(
        index,
        "orphan-result",
        `No tool call found for function call output with call_id ${id}.`,
      );
  }
  const lastTurnEnd = input.findLastIndex((item) => !isOutput(item));
  const beforeLastTurn = input.findLastIndex((item, n) => n <= lastTurnEnd && !isFromModel(item));
  for (const [id, index] of waiting)
    if (!allowPendingCalls || index < beforeLastTurn) yield unanswered(id, index);
}

function* items({ input, store }: Body): Generator<Problem> {
  for (const [index, item] of input.entries()) {
    const missing = (field: string): Problem =>
      at(index, "missing-field", `Missing required parameter: 'input[${index}].${field}'.`);
    if (item.role && item.type !== "additional_tools" && item.content == null)
      yield missing("content");
    if (item.type === "compaction" && !item.encrypted_content) yield missing("encrypted_content");
    if (item.type === "compaction_trigger" && index < input.length - 1)
      yield at(index, "trigger-misplaced", "A 'compaction_trigger' must be the final input item.");
    if (!item.role && (item.type ?? "message") === "message") yield missing("role");
    if (item.type === "function_call" && typeof item.arguments !== "string")
      yield missing("arguments");
    if (item.type === "function_call_output" && item.output == null) yield missing("output");
    if (item.type !== "reasoning") continue;
    const next = input[index + 1];
    if (!item.summary) yield missing("summary");
    if (!next || !isFromModel(next)) yield loneReasoning(index, item);
    if (store === false && !item.encrypted_content) yield notFound(index, item);
  }
}

export function* sequenceProblems(body: Body, options: RuleOptions): Generator<Problem> {
  yield* pairing(body.input, options);
  yield* items(body);
}
