import { compactMessages, flattenForCompression, Janitor, type Message } from "@context-chef/core";
import { carryingOn, roomIn, type Contender, type Setup } from "./contender.js";

/**
 * Its `Janitor`, which is all of it that shortens a history. It keeps `keepShare` of the room. With
 * no summariser it first clears old results, and then gives up turns.
 */
export function contextChef(keepShare: number, { summarizes = false } = {}): Contender {
  return (setup) => {
    const compressionModel = (messages: Message[]): Promise<string> => {
      const prompt = flattenForCompression(messages).map(({ content }) => content);
      return setup.summarizer.summarize(prompt.join("\n"));
    };
    const janitor = new Janitor({
      contextWindow: roomIn(setup),
      tokenizer: setup.count.messages,
      logger: { warn() {} },
      triggerRatio: 1,
      // Its guard against long summaries would judge the script, and then stop compacting.
      minShrinkRatio: 0,
      preserveRatio: keepShare,
      ...(summarizes
        ? { compressionModel }
        : {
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
