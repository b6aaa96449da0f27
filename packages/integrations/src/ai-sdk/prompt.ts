import { aiSdk, type Format } from "@windrow/messages";
import type { LanguageModelMiddleware } from "ai";

// Taken from the middleware's own type, so that they follow the installed version of the SDK.
export type Call = Parameters<NonNullable<LanguageModelMiddleware["wrapGenerate"]>>[0];
export type CallOptions = Call["params"];
export type PromptMessage = CallOptions["prompt"][number];

/** What a language model is sent: a `ModelMessage` whose content is always a list, but for the system's. */
export const prompt: Format<PromptMessage> = {
  name: "ai-sdk-prompt",
  results: "after-turn",
  read: (message) => aiSdk.read(message),
  write: (messages) =>
    aiSdk.write(messages).map((message) => {
      const { role, content } = message;
      const isBare = role !== "system" && typeof content === "string";
      return isBare ? { ...message, content: [{ type: "text", text: content }] } : message;
    }) as PromptMessage[],
  // The SDK takes the requests for approval out of a prompt, and leaves the answers in.
  check: (messages) => aiSdk.check(messages).filter(({ code }) => code !== "orphan-approval"),
};
