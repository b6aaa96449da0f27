// With OpenAI's default `store`, the AI SDK sends a part that has an `itemId` as a reference to
// the stored original, so an edit to the part would have no effect.
import { isFields, type Fields } from "./fields.js";
import type { Part } from "./message.js";

const PROVIDERS = ["openai", "azure"];

function optionsOf(part: Part): Fields {
  const rest = part.type === "opaque" ? undefined : part.native?.["ai-sdk"]?.rest;
  return isFields(rest) && isFields(rest.providerOptions) ? rest.providerOptions : {};
}

function itemId(part: Part): unknown {
  const options = optionsOf(part);
  return PROVIDERS.map((name) => isFields(options[name]) && options[name].itemId).find(Boolean);
}

function withoutItemId(part: Part): Part {
  if (part.type === "opaque" || !itemId(part)) return part;
  const providerOptions = { ...optionsOf(part) };
  for (const name of PROVIDERS) {
    if (!isFields(providerOptions[name])) continue;
    const { itemId, ...others } = providerOptions[name];
    providerOptions[name] = others;
  }
  const notes = part.native?.["ai-sdk"];
  const rest = { ...(notes?.rest as Fields), providerOptions };
  return { ...part, native: { ...part.native, "ai-sdk": { ...notes, rest } } };
}

/** A message's parts, cut before each new piece of reasoning. */
function runsOf(parts: readonly Part[]): Part[][] {
  const runs: Part[][] = [];
  parts.forEach((part, index) => {
    const opens = part.type === "reasoning" && parts[index - 1]?.type !== "reasoning";
    if (opens || index === 0) runs.push([part]);
    else runs.at(-1)?.push(part);
  });
  return runs;
}

/**
 * Makes sure that the `edited` among a message's `parts` are sent as they now are, and not as a
 * reference to what the provider stored.
 */
export function detachEdits(parts: readonly Part[], edited: ReadonlySet<Part>): Part[] {
  const stale = new Set([...edited].map(itemId).filter(Boolean));
  if (stale.size === 0) return [...parts];
  return runsOf(parts).flatMap((run) => {
    const outputs = run.filter(({ type }) => type !== "reasoning");
    // Stored reasoning needs the stored item that followed it, and the run's other items need it.
    const losesReasoning =
      outputs.length < run.length && outputs[0] && stale.has(itemId(outputs[0]));
    if (!losesReasoning) return run.map((it) => (stale.has(itemId(it)) ? withoutItemId(it) : it));
    return outputs.map((part) =>
      part.type === "tool-call" && part.providerExecuted ? part : withoutItemId(part),
    );
  });
}
