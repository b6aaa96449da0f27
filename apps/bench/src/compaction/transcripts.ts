import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { openaiChat, repairSequence, type Message } from "@windrow/messages";
import { LogError, readLog, readText, type Log } from "@windrow/messages/logs";
import { z } from "zod";
import type { ChatCall, ChatMessage } from "./chat.js";
import { collapse, decodedText, stringsIn, type Fact } from "./facts.js";
import { tokensIn } from "./judge.js";

export interface Transcript {
  name: string;
  /** One message, or none. */
  system: ChatMessage[];
  turns: ChatMessage[];
  tokens: number;
  facts: Fact[];
}

const FactsFile = z.record(z.string(), z.array(z.string()));

/** Every transcript under `folder`. A file that is none is named in `warnings`. */
export async function readTranscripts(
  folder: string,
): Promise<{ transcripts: Transcript[]; warnings: string[] }> {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => /(?<!\.facts)\.jsonl?$/i.test(name))
    .sort();
  const transcripts: Transcript[] = [];
  const warnings: string[] = [];
  for (const name of names) {
    const path = join(folder, name);
    try {
      const { system, turns } = toChat(await readLog(path));
      const messages = [...system, ...turns];
      const listed = await readFacts(path.replace(/\.jsonl?$/i, ".facts.json"));
      const text = decodedText(messages);
      const facts = listed.filter((fact) => text.includes(fact.text));
      if (facts.length < listed.length) {
        const absent = listed.length - facts.length;
        warnings.push(`${path}: ${absent} of its facts are not in it, and are not scored`);
      }
      transcripts.push({ name, system, turns, tokens: tokensIn(messages), facts });
    } catch (error) {
      if (!(error instanceof LogError || error instanceof FactsError)) throw error;
      warnings.push(`skipped ${name}: ${error.message}`);
    }
  }
  return { transcripts, warnings };
}

class FactsError extends Error {}

async function readFacts(path: string): Promise<Fact[]> {
  if (!existsSync(path)) return [];
  const lists = FactsFile.safeParse(parseOrUndefined(await readText(path))).data;
  if (!lists) throw new FactsError(`${path} must be a JSON object whose values list strings`);
  return Object.entries(lists)
    .flatMap(([kind, texts]) => texts.map((text) => ({ kind, text: collapse(text).trim() })))
    .filter(({ text }) => text);
}

/** Repaired here, so that no peer is blamed for a fault that the recording already had. */
function toChat(log: Log): Pick<Transcript, "system" | "turns"> {
  const read = repairSequence(log.format, log.messages).messages.map((m) => log.format.read(m));
  const written = openaiChat.write(read).flatMap((message) => plain(openaiChat.read(message)));
  const { messages } = repairSequence(openaiChat, written);
  const firstTurn = messages.findIndex(({ role }) => role !== "system");
  const leading = firstTurn < 0 ? messages : messages.slice(0, firstTurn);
  const prompt = [...systemTexts(log.system), ...leading.map(({ content }) => content)];
  return {
    system: prompt.length > 0 ? [{ role: "system", content: prompt.join("\n\n") }] : [],
    turns: messages.slice(leading.length),
  };
}

function systemTexts(system: unknown): string[] {
  if (Array.isArray(system)) return system.flatMap(systemTexts);
  if (typeof system !== "object" || system === null) return stringsIn(system);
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
