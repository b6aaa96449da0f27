import { DROP_STALE_THINKING, type RequestPatch } from "@windrow/messages";
import type { Driver } from "../create-model.js";
import { ModelError } from "../errors/model-error.js";
import type { ModelRequest } from "../model.js";

interface StaleThinking extends Pick<Driver, "amend"> {
  /** What to add to this request. */
  patchFor(request: ModelRequest): RequestPatch | undefined;
}

/**
 * Anthropic refuses thinking whose prefix was edited. After one such refusal every request asks it to
 * drop those blocks, since they stay in the history. A model with a fixed thinking budget is an older
 * one, which binds nothing and would refuse the patch.
 */
export function staleThinking(hasFixedBudget: boolean): StaleThinking {
  let wasRefused = false;
  const amended = new WeakSet<ModelRequest>();
  return {
    patchFor({ requestPatch }) {
      if (wasRefused) return requestPatch ?? DROP_STALE_THINKING;
      return hasFixedBudget ? undefined : requestPatch;
    },
    amend(request, error) {
      const isStale =
        ModelError.isInstance(error) && error.message.includes("bound to a different conversation");
      if (!isStale || amended.has(request)) return undefined;
      wasRefused = true;
      const retry = { ...request, requestPatch: DROP_STALE_THINKING };
      amended.add(retry);
      return retry;
    },
  };
}
