import { openai } from "@ai-sdk/openai";
import type { Receipt } from "@windrow/compaction";
import { compactionStep, type CompactionStepOptions } from "@windrow/integrations/ai-sdk";
import { convertToModelMessages, streamText, type UIMessage } from "ai";

export interface Meter {
  /** How full the request was, from 0 to 1. */
  used: number;
  /** The id of the message under which to draw the "compacted" divider. */
  dividerAfter: string | undefined;
}

export async function reply(
  messages: UIMessage<Meter>[],
  storage: Pick<CompactionStepOptions, "key" | "load" | "save">,
): Promise<Response> {
  // One UIMessage can become several model messages, so note where each came from.
  const converted = await Promise.all(messages.map((each) => convertToModelMessages([each])));
  const ids = converted.flatMap((list, index) => list.map(() => messages[index]!.id));

  let meter: Meter | undefined;
  function onReceipt({ tokensAfter, maxTokens, lastFoldedIndex = -1 }: Receipt): void {
    meter = { used: tokensAfter / maxTokens, dividerAfter: ids[lastFoldedIndex] };
  }
  const result = streamText({
    model: openai("gpt-6.2-sol"),
    messages: converted.flat(),
    prepareStep: compactionStep({ maxTokens: 100_000, tools: {}, onReceipt, ...storage }),
  });
  return result.toUIMessageStreamResponse({
    messageMetadata: ({ part }) => (part.type === "finish" ? meter : undefined),
  });
}
