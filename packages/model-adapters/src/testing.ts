import type { Part } from "@windrow/messages";
import { createModel } from "./create-model.js";
import { ModelError } from "./errors/model-error.js";
import type { Model, ModelEvent, ModelRequest, StopReason } from "./model.js";
import { newCallId, type RawReply } from "./reply.js";
import { resolveSettings, type ModelOptions } from "./settings.js";
import { countedText } from "./token-floor.js";
import { startWatchdog } from "./transport/watchdog.js";

/** A string is a reply of that text. An error is thrown. */
export type ScriptedReply = string | Error | ScriptedTurn;

export interface ScriptedTurn {
  text?: string;
  reasoning?: string;
  /** A string `input` is taken as JSON text, as it is. */
  calls?: readonly { name: string; input?: unknown; id?: string }[];
  stopReason?: StopReason;
}

/** Replies in order, or a function of the request and of how many replies came before it. */
export type Script =
  | readonly ScriptedReply[]
  | ((request: ModelRequest, turn: number) => ScriptedReply | Promise<ScriptedReply>);

export interface ScriptedModelOptions extends Omit<ModelOptions, "detectTruncation"> {
  id?: string;
  /** The window that is enforced, to test a model that claims more. Default: `contextWindow`. */
  actualWindow?: number;
  /** The model's tokenizer. Default: one token for four characters. */
  count?: (text: string) => number;
}

export interface ScriptedModel extends Model {
  /** Every request so far, refused ones included. */
  readonly requests: readonly ModelRequest[];
}

const MESSAGE_TOKENS = 4;
const MEDIA_TOKENS = 1000;

/**
 * A `Model` that plays a script. A request over its window (by default 8192 tokens) is a real
 * `context_overflow` and uses up no reply. Retries are off unless `maxRetries` is given.
 */
export function scriptedModel(script: Script, options: ScriptedModelOptions = {}): ScriptedModel {
  const { id = "scripted", contextWindow = 8192, maxRetries = 0 } = options;
  const { actualWindow = contextWindow, count = (text) => Math.ceil(text.length / 4) } = options;
  const settings = resolveSettings(id, {
    ...options,
    contextWindow,
    maxRetries,
    detectTruncation: false,
  });
  const requests: ModelRequest[] = [];
  let turns = 0;

  function countParts(parts: readonly Part[]): number {
    const sizes = parts.map((part) => {
      const texts = part.type === "reasoning" ? [part.text] : countedText(part);
      const media =
        part.type === "tool-result" ? part.attachments?.length : Number(part.type === "media");
      return texts.reduce((sum, text) => sum + count(text), (media ?? 0) * MEDIA_TOKENS);
    });
    return sizes.reduce((sum, size) => sum + size, 0);
  }

  async function answer(request: ModelRequest): Promise<RawReply> {
    requests.push({ ...request, messages: [...request.messages] });
    const fixed =
      count(request.system ?? "") +
      (request.tools?.length ? count(JSON.stringify(request.tools)) : 0);
    const inputTokens = request.messages.reduce(
      (sum, { parts }) => sum + MESSAGE_TOKENS + countParts(parts),
      fixed,
    );
    if (inputTokens > actualWindow) {
      throw new ModelError(
        `The prompt has ${inputTokens} tokens, but ${id} takes ${actualWindow}`,
        {
          kind: "context_overflow",
          limit: actualWindow,
          requested: inputTokens,
        },
      );
    }
    const turn = turns++;
    const reply = typeof script === "function" ? await script(request, turn) : script[turn];
    if (reply === undefined) throw new Error(`The script of ${id} has no reply number ${turn + 1}`);
    if (reply instanceof Error) throw reply;
    const scripted = typeof reply === "string" ? { text: reply } : reply;
    const parts = partsOf(scripted);
    return {
      message: { role: "assistant", parts },
      finishReason: scripted.stopReason ?? "stop",
      usage: {
        inputTokens,
        cacheReadTokens: 0,
        cacheWriteTokens: 0,
        outputTokens: countParts(parts),
      },
    };
  }

  const model = createModel(settings, {
    start(request) {
      const watchdog = startWatchdog(id, settings.idleTimeoutMs, request.signal);
      let reply: RawReply | undefined;
      return {
        async next() {
          if (reply) return reply;
          reply = await watchdog.wait(answer(request));
          return reply.message.parts.flatMap(piecesOf);
        },
        close: () => watchdog.release(true),
      };
    },
  });
  return { ...model, requests };
}

function partsOf({ reasoning, text, calls = [] }: ScriptedTurn): Part[] {
  const parts: Part[] = [];
  if (reasoning) parts.push({ type: "reasoning", text: reasoning });
  if (text) parts.push({ type: "text", text });
  for (const { name, input = {}, id = newCallId() } of calls) {
    parts.push({
      type: "tool-call",
      id,
      name,
      input: typeof input === "string" ? input : JSON.stringify(input),
    });
  }
  return parts;
}

/** Word by word, so that a caller's handling of a stream is tested too. */
function piecesOf(part: Part): ModelEvent[] {
  if (part.type !== "text" && part.type !== "reasoning") return [];
  return part.text.split(/(?<= )/).map((text) => ({ type: part.type, text }));
}
