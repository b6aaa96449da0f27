import { createCompactor, InvalidInputError } from "@windrow/compaction";
import type { Compactor, CompactorOptions } from "@windrow/compaction";
import type { Format } from "@windrow/messages";
import { familyOf } from "@windrow/model-adapters";
import { compactorOptions, isMistypedSwitch, type SharedOptions } from "./options.js";
import { findRecallTool } from "./recall.js";

/** What the framework shows of one request, beside its messages. */
export interface RequestFacts<M> extends Pick<CompactorOptions<M>, "system" | "signal"> {
  format: Format<M, unknown>;
  modelId: string | undefined;
  tools?: readonly unknown[];
  /** The limit on the reply, as the framework holds it. LangChain writes -1 for none. */
  replyLimit?: unknown;
}

/** A compactor for one request, and what its first receipt must warn of. */
export function openCompactor<M>(
  options: SharedOptions<M, unknown>,
  { modelId, replyLimit, ...request }: RequestFacts<M>,
  { state, ...hooks }: Partial<CompactorOptions<M>>,
): { compactor: Compactor<M>; warnings: string[] } {
  const hasReplyLimit = Number.isInteger(replyLimit) && Number(replyLimit) > 0;
  const all: CompactorOptions<M> = {
    ...compactorOptions(options),
    ...request,
    ...hooks,
    // A name outranks a family, so the framework's must not hide the caller's word.
    model: options.model ?? (options.family ? undefined : modelId),
    family: options.family ?? familyOf(options.model ?? modelId ?? ""),
    maxOutputTokens: options.maxOutputTokens ?? (hasReplyLimit ? Number(replyLimit) : undefined),
    recallTool: options.recallTool ?? findRecallTool(request.tools),
    summarizeAhead: options.summarizeAhead ?? !!options.waitUntil,
  };
  const warnings = isMistypedSwitch(options.summarize)
    ? ["options.summarize was ignored. It must be a boolean, a model or a function."]
    : [];
  try {
    return { compactor: createCompactor({ ...all, state }), warnings };
  } catch (error) {
    if (!InvalidInputError.isInstance(error)) throw error;
    // If the fault is not the state's, this throws it again. A checkpoint cannot be mended by hand.
    const compactor = createCompactor({ ...all, state: undefined });
    const cause =
      typeof state === "string"
        ? "It is a string: parse it in load."
        : "It is damaged, or from a newer release.";
    return { compactor, warnings: [...warnings, `The saved state was not used. ${cause}`] };
  }
}
