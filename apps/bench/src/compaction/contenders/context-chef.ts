import { compactMessages, flattenForCompression, Janitor, type Message } from "@context-chef/core";
import { carryingOn, roomIn, type Contender, type Setup } from "./contender.js";

/**
 * Its `Janitor`, which is all of it that shortens a history. With `keepShare` it has no model: it
 * clears old results down to that share, and then gives up turns. Without, it runs at its defaults.
 */
export function contextChef({ keepShare }: { keepShare?: number } = {}): Contender {
  return (setup) => {
    const compressionModel = (messages: Message[]): Promise<string> => {
      const prompt = flattenForCompression(messages).map(({ content }) => content);
      return setup.summarizer.summarize(prompt.join("\n"));
    };
    const janitor = new Janitor({
      contextWindow: roomIn(setup),
      tokenizer: setup.count.messages,
      logger: { warn() {} },
      ...(keepShare === undefined
        ? { compressionModel }
        : {
            triggerRatio: 1,
            minShrinkRatio: 0,
            preserveRatio: keepShare,
            onBeforeCompress: (history) => clearOldest(history, roomIn(setup) * keepShare, setup),
          }),
    });
    return carryingOn(setup, (view) => janitor.compress(view));
  };
}

function clearOldest(history: Message[], room: number, { count }: Setup): Message[] {
  for (let keepRecent = history.length; ; keepRecent = Math.floor(keepRecent * 0.9)) {
    const cleared = compactMessages(history, { clear: [{ target: "tool-result", keepRecent }] });
    if (keepRecent <= 1 || count.messages(cleared) <= room) return cleared;
  }
}
