import type { IncomingMessage, ServerResponse } from "node:http";
import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { toAnswer, truncate } from "./answer.js";
import { anthropicWire } from "./anthropic/index.js";
import { chatWire } from "./chat/index.js";
import { measure } from "./count.js";
import { geminiWire } from "./gemini/index.js";
import { createPromptCache } from "./prompt-cache.js";
import type { Recorder } from "./records.js";
import { responsesWire } from "./responses/index.js";
import { sendFailure, sendFault, sendReply, sendStreamFailure, type Channel } from "./send.js";
import type {
  Problem,
  Prompt,
  Reply,
  SeenRequest,
  ServedApi,
  StrictServerOptions,
} from "./types.js";
import { lines, parseObject, shapeProblems, type Exchange, type Rendered } from "./wire.js";

export type Handler = (
  api: ServedApi,
  message: IncomingMessage,
  response: ServerResponse,
) => Promise<void>;

type Arrival = Pick<
  SeenRequest,
  "api" | "index" | "stream" | "path" | "headers" | "body" | "rawBody"
>;

const textOf = ({ steps }: Prompt): string =>
  lines(steps.flatMap((step) => [step.text, ...step.calls.map((call) => call.arguments)]));

export function createHandler(options: StrictServerOptions, recorder: Recorder): Handler {
  const { contextWindow: window = Infinity, tokenMultiplier: multiplier = 1 } = options;
  const wires = {
    "openai-chat": chatWire(options),
    "openai-responses": responsesWire(),
    anthropic: anthropicWire(options),
    gemini: geminiWire(),
  };
  const cache = createPromptCache(options.minCachedTokens ?? 1024);
  let arrivals = 0;

  function reject(channel: Channel, { api, rawBody }: Arrival, problem: Problem): void {
    recorder.add("rejections", { ...problem, api, rawBody });
    const status = problem.rule === "item-not-found" ? 404 : 400;
    sendFailure(channel, { status, message: problem.message, param: problem.path });
  }

  async function answer(channel: Channel, arrival: Arrival, exchange: Exchange): Promise<void> {
    const { maxOutputTokens } = exchange;
    let { prompt } = exchange;
    let sizes = measure(prompt, multiplier);
    const see = (): SeenRequest => ({
      ...prompt,
      ...arrival,
      text: textOf(prompt),
      tokens: sizes.total,
      maxOutputTokens,
    });
    const render = (reply: Reply, room: number, cached = { read: 0, written: 0 }): Rendered => {
      const input = { input: Math.min(sizes.total, window), ...cached };
      const limits = { input, maxOutputTokens: maxOutputTokens ?? Infinity, room, multiplier };
      return exchange.render(toAnswer(reply, limits));
    };

    const mode = exchange.truncates ? "truncate" : (options.overflow ?? "error");
    const refuses = mode === "error" || mode === "stream-error";
    const reserved = refuses && exchange.reservesOutput ? (maxOutputTokens ?? 0) : 0;
    let room = window - sizes.total;
    if (reserved > room) {
      recorder.add("overflows", see());
      const failure = channel.wire.overflow(window, sizes.total, reserved);
      if (mode === "error") return sendFailure(channel, failure);
      if (mode === "stream-error")
        return sendStreamFailure(channel, render({}, 0).events().slice(0, 1), failure);
      if (mode === "stop-reason") return sendReply(channel, render({ text: "No room." }, 0));
      prompt = truncate(prompt, window, multiplier);
      sizes = measure(prompt, multiplier);
      // Such a server goes on shifting its window, and answers in full.
      room = Infinity;
    }

    const request = see();
    recorder.add("requests", request);
    const scripted = options.reply ? await options.reply(request) : "OK";
    const reply = typeof scripted === "string" ? { text: scripted } : scripted;
    if ("fault" in reply) return sendFault(channel, reply, request, (part) => render(part, room));
    const cached = sizes.total > window ? undefined : cache(prompt, sizes);
    sendReply(channel, render(reply, room, cached));
  }

  return async (api, message, response) => {
    const index = arrivals++;
    const rawBody = await readText(message).catch(() => undefined);
    // The client went away while it was sending.
    if (rawBody === undefined) return;
    if (options.latencyMs) await sleep(options.latencyMs, undefined, { ref: false });

    const body = parseObject(rawBody);
    const { headers, url: path = "" } = message;
    const stream = body?.stream === true || path.includes(":streamGenerateContent");
    const arrival = { api, index, stream, path, headers, body: body ?? {}, rawBody };
    const channel = { response, wire: wires[api], stream };
    let exchange: Exchange | undefined;
    let problems: Problem[];
    try {
      exchange = channel.wire.open(body, headers, path);
      problems = exchange.problems;
    } catch (error) {
      problems = shapeProblems(error);
    }
    if (problems[0]) reject(channel, arrival, problems[0]);
    else if (exchange) await answer(channel, arrival, exchange);
  };
}
