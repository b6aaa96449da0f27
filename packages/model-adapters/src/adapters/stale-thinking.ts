import {
  DROP_STALE_THINKING,
  fitThinking,
  windrow,
  type ThinkingSettings,
} from "@windrow/messages";
import type { Driver } from "../create-model.js";
import { isStaleThinkingError } from "../errors/classify.js";
import type { ModelRequest } from "../model.js";

interface StaleThinking extends Pick<Driver, "amend"> {
  /** The request with a patch that suits the model and its settings, or with none. */
  fit(request: ModelRequest): ModelRequest;
}

/**
 * Anthropic refuses thinking whose prefix was edited. After one such refusal every request is treated
 * as edited, since those blocks stay in the history.
 */
export function staleThinking(settings: ThinkingSettings): StaleThinking {
  let wasRefused = false;
  const amended = new WeakSet<ModelRequest>();
  return {
    fit({ requestPatch = wasRefused ? DROP_STALE_THINKING : undefined, ...request }) {
      if (!requestPatch) return request;
      const edited = { messages: request.messages, requestPatch };
      const fitted = fitThinking(windrow, edited, settings);
      // A refusal shows that the model binds its thinking, whatever its name suggests.
      const mustStrip = wasRefused && !fitted.requestPatch;
      return {
        ...request,
        ...(mustStrip ? fitThinking(windrow, edited, { canPatch: false }) : fitted),
      };
    },
    amend(request, error) {
      if (!isStaleThinkingError(error) || amended.has(request)) return undefined;
      wasRefused = true;
      const retry = { ...request };
      amended.add(retry);
      return retry;
    },
  };
}
