import { sum } from "./numbers.js";
import { scaleOf, type CountOptions } from "./size/scale.js";
import { FRAMING, messageTokens, systemTokens } from "./size/request.js";
import { toolTokens } from "./size/tools.js";

/**
 * A request's input tokens as `compact` counts them. It adds up: a message adds its own count less
 * that of an empty request.
 */
export function countRequest<Wire = unknown>(
  messages: readonly NoInfer<Wire>[],
  options: CountOptions<Wire> = {},
): number {
  const scale = scaleOf(options);
  return (
    FRAMING.request +
    systemTokens(options.system, scale.count) +
    toolTokens(options.tools, scale.family, scale.count) +
    sum(messages, (message) => messageTokens(scale.format.read(message), scale))
  );
}
