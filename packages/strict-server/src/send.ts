import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { BrokenStream, Fault, Reply, SeenRequest } from "./types.js";
import type { Failure, Rendered, Wire } from "./wire.js";

const JSON_TYPE = { "content-type": "application/json" };
const STREAM_TYPE = { "content-type": "text/event-stream" };
const HTML_PAGE = "<!DOCTYPE html>\n<html><body><h1>Bad gateway</h1></body></html>\n";
const BROKEN_OFF: Reply = { text: "This reply is broken off before it reaches its end." };
// A reset throws away what the client has not yet read.
const READ_TIME_MS = 25;

const RATE_LIMIT: Failure = {
  status: 429,
  code: "rate_limit_exceeded",
  message: "Rate limit reached on tokens per min (TPM). Please try again later.",
};
const SERVER_ERROR: Failure = {
  status: 500,
  message: "The server had an error processing your request.",
};
const OVERLOADED: Failure = { status: 529, message: "Overloaded" };

/** The way back to one client. */
export interface Channel {
  response: ServerResponse;
  wire: Wire;
  stream: boolean;
}

export function sendFailure({ response, wire }: Channel, failure: Failure, headers = {}): void {
  response.writeHead(failure.status, { ...JSON_TYPE, ...headers });
  response.end(JSON.stringify(wire.errorBody(failure)));
}

/** Sends a failure inside a 200 stream after `events`, or plainly if there is no stream. */
export function sendStreamFailure(channel: Channel, events: string[], failure: Failure): void {
  if (!channel.stream) return sendFailure(channel, failure);
  const all = [...events, ...channel.wire.errorEvents(failure)];
  channel.response.writeHead(200, STREAM_TYPE).end(all.join(""));
}

export function sendReply({ response, stream }: Channel, { json, events }: Rendered): void {
  response.writeHead(200, stream ? STREAM_TYPE : JSON_TYPE);
  response.end(stream ? events().join("") : JSON.stringify(json));
}

async function sendRaw(
  response: ServerResponse,
  fault: Extract<Fault, { fault: "raw" }>,
): Promise<void> {
  const { status = 200, cuts = [], headers } = fault;
  const bytes = Buffer.from(fault.body);
  response.writeHead(status, { ...(status === 200 ? STREAM_TYPE : JSON_TYPE), ...headers });
  let start = 0;
  for (const end of cuts.toSorted((a, b) => a - b)) {
    if (response.destroyed) return;
    response.write(bytes.subarray(start, end));
    start = end;
    // Without a pause the client would read the pieces as one.
    await sleep(1);
  }
  response.end(bytes.subarray(start));
}

async function breakOff(
  channel: Channel,
  rendered: Rendered,
  { fault, afterEvents }: BrokenStream,
): Promise<void> {
  const { response, stream } = channel;
  const events = rendered.events();
  const sent = events.slice(0, afterEvents ?? Math.ceil(events.length / 2));
  if (fault === "stream-error") return sendStreamFailure(channel, sent, OVERLOADED);

  const json = JSON.stringify(rendered.json);
  response.writeHead(200, stream ? STREAM_TYPE : JSON_TYPE).flushHeaders();
  response.write(stream ? sent.join("") : json.slice(0, json.length / 2));
  if (fault === "early-end") response.end();
  if (fault === "reset") {
    await sleep(READ_TIME_MS);
    if (!response.destroyed) response.socket?.resetAndDestroy();
  }
}

export async function sendFault(
  channel: Channel,
  fault: Fault,
  request: SeenRequest,
  render: (reply: Reply) => Rendered,
): Promise<void> {
  switch (fault.fault) {
    case "rate-limit": {
      const { retryAfterMs = 1000 } = fault;
      const headers = {
        "retry-after-ms": retryAfterMs,
        "retry-after": Math.ceil(retryAfterMs / 1000),
      };
      return sendFailure(channel, RATE_LIMIT, headers);
    }
    case "server-error":
      return sendFailure(channel, SERVER_ERROR);
    case "overloaded":
      return sendFailure(channel, OVERLOADED);
    case "html":
      channel.response
        .writeHead(fault.status ?? 502, { "content-type": "text/html" })
        .end(HTML_PAGE);
      return;
    case "broken-tool-json": {
      const call = { name: request.tools[0]?.name ?? "tool", arguments: '{"path": "src/ind' };
      return sendReply(channel, render({ calls: [call] }));
    }
    case "huge-event": {
      // One character makes one delta, which is then blown up without being counted.
      const { json, events } = render({ text: "§" });
      const all = channel.stream ? events().join("") : JSON.stringify(json);
      channel.response.writeHead(200, channel.stream ? STREAM_TYPE : JSON_TYPE);
      channel.response.end(all.replaceAll("§", "x".repeat(fault.bytes)));
      return;
    }
    case "raw":
      return sendRaw(channel.response, fault);
    case "reset":
    case "stall":
    case "early-end":
    case "stream-error":
      return breakOff(channel, render(fault.reply ?? BROKEN_OFF), fault);
    default:
      throw new Error(`Unknown fault: ${JSON.stringify(fault)}`);
  }
}
