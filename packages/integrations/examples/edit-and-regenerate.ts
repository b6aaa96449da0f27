import type { UIMessage } from "ai";

/** The history to answer. A message that is already stored replaces itself and all that followed. */
export function withMessage(stored: UIMessage[], message: UIMessage): UIMessage[] {
  const index = stored.findIndex(({ id }) => id === message.id);
  return [...(index < 0 ? stored : stored.slice(0, index)), message];
}
