import { openai } from "@ai-sdk/openai";
import type { CompactorState } from "@windrow/compaction";
import { compactionMiddleware, recallTool } from "@windrow/integrations/ai-sdk";
import { convertToModelMessages, generateId, stepCountIs, streamText, wrapLanguageModel } from "ai";
import type { ToolSet, UIMessage } from "ai";
import { withMessage } from "./edit-and-regenerate.js";

/** Your storage: two JSON columns for each chat. */
export interface Chats {
  loadMessages(id: string): Promise<UIMessage[]>;
  saveMessages(id: string, messages: UIMessage[]): Promise<void>;
  loadState(id: string): Promise<CompactorState | null>;
  saveState(id: string, state: CompactorState): Promise<void>;
}

export async function chat(
  request: Request,
  chats: Chats,
  own: ToolSet,
  waitUntil?: (work: Promise<void>) => void,
): Promise<Response> {
  // Check here that the signed-in user owns this chat.
  const { id, message } = (await request.json()) as { id: string; message: UIMessage };
  const messages = withMessage(await chats.loadMessages(id), message);
  const tools = { ...own, recall: recallTool() };

  const middleware = compactionMiddleware({
    maxTokens: 100_000,
    summarize: true,
    waitUntil,
    key: id,
    load: (key) => chats.loadState(key),
    save: (key, state) => chats.saveState(key, state),
  });
  const result = streamText({
    model: wrapLanguageModel({ model: openai("gpt-6.2-sol"), middleware }),
    messages: await convertToModelMessages(messages, { tools }),
    tools,
    stopWhen: stepCountIs(50),
  });
  return result.toUIMessageStreamResponse({
    originalMessages: messages,
    generateMessageId: generateId,
    onFinish: (finished) => chats.saveMessages(id, finished.messages),
  });
}
