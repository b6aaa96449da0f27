import {
  compactMessages,
  flattenForCompression,
  InMemoryBackend,
  Janitor,
  Offloader,
  type Message,
} from "@context-chef/core";
import type { ChatMessage } from "../chat.js";
import { carryingOn, roomIn, type Contender, type Setup } from "./contender.js";

/** Longer messages from the user, such as a pasted log, would fill a small window if pinned. */
const PINNED_CHARS = 1000;

export interface Tuning {
  summarizes: boolean;
  /** The share to keep of what the summary leaves. */
  keepShare: number;
  /** What is done to tool results before any turn is given up. */
  results: "clear" | "offload";
  pinsRequests?: boolean;
}

/** Its `Janitor`, which is all of it that shortens a history. With no `tuning`, at its defaults. */
export function contextChef(tuning?: Tuning): Contender {
  return (setup) => {
    const room = roomIn(setup);
    const summary = tuning?.summarizes ? setup.summarizer.cap : 0;
    const compressionModel = (messages: Message[]): Promise<string> => {
      const prompt = flattenForCompression(messages).map(({ content }) => content);
      return setup.summarizer.summarize(prompt.join("\n"));
    };
    const janitor = new Janitor({
      contextWindow: room,
      tokenizer: setup.count.messages,
      logger: { warn() {} },
      ...((tuning?.summarizes ?? true) && { compressionModel }),
      ...(tuning && {
        triggerRatio: 1,
        minShrinkRatio: 0,
        preserveRatio: tuning.keepShare * (1 - summary / room),
        onBeforeCompress: (history) =>
          tuning.results === "clear" ? clearOldest(history, setup) : offload(history),
      }),
    });
    return carryingOn(setup, (view) => janitor.compress(tuning?.pinsRequests ? pin(view) : view));
  };
}

function clearOldest(history: Message[], setup: Setup): Message[] {
  for (let keepRecent = history.length; ; keepRecent = Math.floor(keepRecent * 0.9)) {
    const cleared = compactMessages(history, { clear: [{ target: "tool-result", keepRecent }] });
    if (keepRecent <= 1 || setup.count.messages(cleared) <= roomIn(setup)) return cleared;
  }
}

function offload(history: Message[]): Message[] {
  const offloader = new Offloader({ store: new InMemoryBackend() });
  const sizes = { threshold: 800, headChars: 200, tailChars: 200 };
  return history.map((message) =>
    message.role === "tool"
      ? { ...message, content: offloader.offload(message.content, sizes).content }
      : message,
  );
}

function pin(view: ChatMessage[]): Message[] {
  return view.map((message) =>
    message.role === "user" && message.content.length < PINNED_CHARS
      ? { ...message, pinned: true }
      : message,
  );
}
