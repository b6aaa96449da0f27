import { SimpleChatModel } from "@langchain/core/language_models/chat_models";
import {
  AIMessage,
  HumanMessage,
  SystemMessage,
  ToolMessage,
  trimMessages,
  type BaseMessage,
} from "@langchain/core/messages";
import { summarizationMiddleware } from "langchain";
import { remembering, sum, type ChatMessage } from "../chat.js";
import type { Summarizer } from "./summarizer.js";
import { carryingOn, roomIn, type Contender, type Setup } from "./contender.js";

// With tracing on in the user's shell, LangChain would upload the transcripts.
for (const name of Object.keys(process.env)) {
  if (/^LANG(SMITH|CHAIN)_TRACING/.test(name)) delete process.env[name];
}

interface Bridge {
  to: (message: ChatMessage) => BaseMessage;
  from: (message: BaseMessage) => ChatMessage;
  tokenCounter: (messages: BaseMessage[]) => number;
}

/** LangChain copies messages, so they are traced back by id. Its summary borrows an id. */
function createBridge({ count }: Setup): Bridge {
  const originals: ChatMessage[] = [];
  const to = remembering((message: ChatMessage) =>
    toLangChain(message, String(originals.push(message) - 1)),
  );
  const from = (message: BaseMessage): ChatMessage => {
    const original = originals[Number(message.id)];
    const isSame = original?.content === message.content;
    return isSame ? original : { role: "user", content: message.text };
  };
  const sizes = new WeakMap<BaseMessage, number>();
  function sizeOf(message: BaseMessage): number {
    if (!sizes.has(message)) sizes.set(message, count.messages([from(message)]));
    return sizes.get(message) ?? 0;
  }
  return { to, from, tokenCounter: (messages) => sum(messages, sizeOf) };
}

function toLangChain(message: ChatMessage, id: string): BaseMessage {
  const { role, content, tool_calls = [], tool_call_id = "" } = message;
  if (role === "system") return new SystemMessage({ id, content });
  if (role === "user") return new HumanMessage({ id, content });
  if (role === "tool") return new ToolMessage({ id, content, tool_call_id });
  const calls = tool_calls.map(({ id, function: { name, arguments: input } }) => ({
    id,
    name,
    args: JSON.parse(input) as Record<string, unknown>,
  }));
  return new AIMessage({ id, content, tool_calls: calls });
}

export function langChainTrim(startOn: ("human" | "ai")[]): Contender {
  return (setup) => {
    const { to, from, tokenCounter } = createBridge(setup);
    const options = { maxTokens: roomIn(setup), strategy: "last" as const, tokenCounter, startOn };
    return carryingOn(setup, async (view) => {
      const kept = await trimMessages(view.map(to), options);
      return kept.map(from);
    });
  };
}

function scriptedModel({ summarize }: Summarizer): SimpleChatModel {
  class ScriptedModel extends SimpleChatModel {
    _llmType(): string {
      return "scripted";
    }
    _call(messages: BaseMessage[]): Promise<string> {
      return summarize(messages.map(({ text }) => text).join("\n"));
    }
  }
  return new ScriptedModel({});
}

type Hook = (
  state: { messages: BaseMessage[] },
  runtime: { context: object },
) => Promise<{ messages: BaseMessage[] } | undefined>;

/** It keeps `keepShare` of what its summary leaves, and summarises all the rest. */
export function langChainSummary(keepShare: number): Contender {
  return (setup) => {
    const { to, from, tokenCounter } = createBridge(setup);
    const room = roomIn(setup);
    const options = {
      model: scriptedModel(setup.summarizer),
      // It has no default trigger: without one it never runs.
      trigger: { tokens: room + 1 },
      tokenCounter,
      keep: { tokens: Math.max(0, (room - setup.summarizer.cap) * keepShare) },
      trimTokensToSummarize: Number.MAX_SAFE_INTEGER,
    };
    // LangChain's type for these options comes out as `never` under our compiler settings.
    const beforeModel = summarizationMiddleware(options as never).beforeModel as unknown as Hook;
    return carryingOn(setup, async (view) => {
      const update = await beforeModel({ messages: view.map(to) }, { context: {} });
      // An update opens with the order to remove all earlier messages.
      return update ? update.messages.slice(1).map(from) : view;
    });
  };
}
