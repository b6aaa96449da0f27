import { readdirSync } from "node:fs";
import { join } from "node:path";
import { openaiChat, repairSequence, type Message } from "@windrow/messages";
import { LogError, readLog, type Log } from "@windrow/messages/logs";
import { z } from "zod";
import type { ChatCall, ChatMessage } from "./chat.js";
import { tokensIn } from "./judge.js";

export interface Transcript {
  name: string;
  /** One message, or none. */
  system: ChatMessage[];
  turns: ChatMessage[];
  tokens: number;
}

/** Every transcript under `folder`. A file that is none is named in `warnings`. */
export async function readTranscripts(
  folder: string,
): Promise<{ transcripts: Transcript[]; warnings: string[] }> {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => /(?<!\.facts|\.questions)\.jsonl?$/i.test(name))
    .sort();
  const transcripts: Transcript[] = [];
  const warnings: string[] = [];
  for (const name of names) {
    const path = join(folder, name);
    try {
      const { system, turns } = toChat(await readLog(path));
      transcripts.push({ name, system, turns, tokens: tokensIn([...system, ...turns]) });
    } catch (error) {
      if (!(error instanceof LogError)) throw error;
      warnings.push(`skipped ${name}: ${error.message}`);
    }
  }
  return { transcripts, warnings };
}

/** Repaired here, so that no peer is blamed for a fault that the recording already had. */
function toChat(log: Log): Pick<Transcript, "system" | "turns"> {
  const read = repairSequence(log.format, log.messages).messages.map((m) => log.format.read(m));
  const written = openaiChat.write(read).flatMap((message) => plain(openaiChat.read(message)));
  const { messages } = repairSequence(openaiChat, joinReplies(written));
  const firstTurn = messages.findIndex(({ role }) => role !== "system");
  const leading = firstTurn < 0 ? messages : messages.slice(0, firstTurn);
  const prompt = [...systemTexts(log.system), ...leading.map(({ content }) => content)];
  return {
    system: prompt.length > 0 ? [{ role: "system", content: prompt.join("\n\n") }] : [],
    turns: messages.slice(leading.length),
  };
}

/** Some logs record a reply's text and its calls apart, though one request gave both. */
function joinReplies(messages: readonly ChatMessage[]): ChatMessage[] {
  const joined: ChatMessage[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    const continues =
      last?.role === "assistant" && !last.tool_calls && message.role === "assistant";
    if (continues)
      joined[joined.length - 1] = {
        ...message,
        content: `${last.content}\n${message.content}`.trim(),
      };
    else joined.push(message);
  }
  return joined;
}

function systemTexts(system: unknown): string[] {
  if (Array.isArray(system)) return system.flatMap(systemTexts);
  if (typeof system === "string") return [system];
  if (typeof system !== "object" || system === null) return [];
  const { text, parts, content } = system as Record<string, unknown>;
  return systemTexts(text ?? parts ?? content);
}

function plain({ role, parts }: Message): ChatMessage[] {
  const result = parts.find((part) => part.type === "tool-result");
  if (result) return [{ role, content: result.output, tool_call_id: result.id }];
  const content = parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
  const calls = parts.flatMap((part) => (part.type === "tool-call" ? plainCall(part) : []));
  if (calls.length > 0) return [{ role, content, tool_calls: calls }];
  return content ? [{ role, content }] : [];
}

/** Peers hold arguments as objects. Spelling them as they will keeps every count the same. */
function plainCall({ id, name, input }: { id: string; name: string; input: string }): ChatCall {
  const parsed = z.record(z.string(), z.unknown()).safeParse(parseOrUndefined(input)).data;
  return {
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(parsed ?? { input }) },
  };
}

function parseOrUndefined(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
