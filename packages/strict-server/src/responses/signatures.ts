import { digest } from "../signing.js";
import type { Problem } from "../types.js";
import type { Item } from "./request.js";
import { at, loneReasoning, notFound } from "./rules.js";

/** The end of the ids of a reply's items. That of the one that follows reasoning says so. */
export const idSuffix = (key: string, position: number, reasoned: boolean): string =>
  `${key}_${reasoned && position === 0 ? "r" : position}`;

export const encrypt = (key: string): string => `${key}${digest("reasoning", key)}`;

const OWN_ID = /^(?:msg|fc|call)_([0-9a-f]{16})_(r|\d+)$/;

function keyOf(reasoning: Item | undefined): string | undefined {
  if (reasoning?.type !== "reasoning") return undefined;
  return (
    /^rs_([0-9a-f]{16})$/.exec(reasoning.id ?? "")?.[1] ?? reasoning.encrypted_content?.slice(0, 16)
  );
}

export function* signatureProblems(input: Item[]): Generator<Problem> {
  for (const [index, item] of input.entries()) {
    if (item.type !== "reasoning") {
      const [, key, position] = OWN_ID.exec(item.id ?? "") ?? [];
      if (position === "r" && keyOf(input[index - 1]) !== key)
        yield at(
          index,
          "missing-reasoning",
          `Item '${item.id}' of type '${item.type}' was provided without its required 'reasoning' item: 'rs_${key}'.`,
        );
      continue;
    }
    const key = keyOf(item);
    const next = input[index + 1];
    // An item that comes back with no id at all cannot be told from the right one.
    const nextId = next?.id ?? next?.call_id;
    if (!key) yield notFound(index, item);
    else if (item.encrypted_content && item.encrypted_content !== encrypt(key))
      yield at(
        index,
        "changed-reasoning",
        `The encrypted content for item ${item.id} could not be verified.`,
      );
    else if (nextId && !nextId.endsWith(idSuffix(key, 0, true))) yield loneReasoning(index, item);
  }
}
