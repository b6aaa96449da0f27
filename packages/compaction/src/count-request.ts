import { sum } from "./numbers.js";
import { scaleOf, type CountOptions } from "./size/scale.js";
import { FRAMING, messageTokens, systemTokens } from "./size/request.js";
import { toolTokens } from "./size/tools.js";
import { markUnseen } from "./size/unseen.js";

/**
 * A request's input tokens as `compact` counts them. A message adds its own count less that of an
 * empty request, unless the provider keeps it from the model.
 */
export function countRequest<Wire = unknown>(
  messages: readonly NoInfer<Wire>[],
  options: CountOptions<Wire> = {},
): number {
  const scale = { ...scaleOf(options), tools: options.tools };
  const read = markUnseen(messages.map((message) => scale.format.read(message)));
  return (
    FRAMING.request +
    systemTokens(options.system, scale.count) +
    toolTokens(options.tools, scale.family, scale.count) +
    sum(read, (message) => messageTokens(message, scale))
  );
}
