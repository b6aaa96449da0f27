import { readInputTokens, type Classification } from "@windrow/model-adapters";
import { decode } from "./bytes.js";
import type { Call } from "./call.js";
import { parseJson } from "./json.js";
import { overflowInBody, overflowInFailure } from "./reply-events.js";
import { relayEvents, relayJson, toStream, type StreamWatch } from "./stream.js";
import type { Turn } from "./turn.js";
import { headersForClient } from "./upstream.js";

const HOLD_MS = 2000;
/** A request of fewer tokens than this is not expected to overflow. */
const SMALLEST_WINDOW = 1024;

/** What the client gets, and why Windrow stood aside if it did. */
export interface Outcome {
  response: Response;
  isChanged: boolean;
  failure?: { error: unknown } | undefined;
}

/** The upstream's reply. `whole` is its body, where that is not a stream. */
interface Reply {
  response: Response;
  whole?: Uint8Array<ArrayBuffer>;
  overflow?: Classification | undefined;
}

/** Sends a conversation until it fits, relays the reply, and tells `turn` what the reply showed. */
export async function exchange(call: Call, turn: Turn, hangUp: () => void): Promise<Outcome> {
  const isStreamed = call.api.isStreamed(call.json.fields, call.url);
  let isChanged = false;
  let failure: Outcome["failure"];
  let inputTokens: number | undefined;

  function onUsage(event: unknown): void {
    const tokens = readInputTokens(event);
    if (tokens) inputTokens = Math.max(tokens, inputTokens ?? 0);
  }

  async function receive(response: Response): Promise<Reply> {
    const { status, ok, headers } = response;
    const isWhole = !ok || (!isStreamed && headers.get("content-type")?.includes("json"));
    if (!isWhole || !response.body) return { response };
    const whole = new Uint8Array(await response.arrayBuffer());
    const body = decode(whole);
    if (!ok) return { response, whole, overflow: overflowInFailure({ status, body }) };
    const parsed = parseJson(body);
    onUsage(parsed);
    return { response, whole, overflow: overflowInBody(parsed) };
  }

  /** The reply to a request that fits, or else to the last one tried. None if none could be made. */
  async function ask(): Promise<Reply | undefined> {
    let outgoing;
    try {
      outgoing = await turn.prepare();
    } catch (error) {
      call.signal.throwIfAborted();
      failure = { error };
      return undefined;
    }
    isChanged = outgoing !== undefined;
    inputTokens = undefined;
    const [reply] = await Promise.all([call.send(outgoing).then(receive), turn.saved()]);
    return (reply.overflow && (await askForLess(reply.overflow))) ?? reply;
  }

  const askForLess = async (cause: Classification, mayRetry = true): Promise<Reply | undefined> =>
    turn.reportOverflow(cause, mayRetry) ? ask() : undefined;

  const reply = await ask().catch((error: unknown) => {
    turn.finish(false);
    throw error;
  });
  if (!reply) {
    turn.finish(false);
    return { response: relay(await call.send()), isChanged, failure };
  }

  const { response, whole } = reply;
  if (whole || !response.body) {
    turn.finish(response.ok && !reply.overflow, inputTokens);
    return { response: relay(response, whole), isChanged, failure };
  }

  let isAnswered = true;
  // A Responses stream opens with the reply's id, and OpenAI's SDK refuses one whose id changes.
  const canContinue = call.api.format.name !== "openai-responses";
  const watch: StreamWatch = {
    onUsage,
    canContinue,
    holdMs: canContinue || turn.tokens().sent < SMALLEST_WINDOW ? 0 : HOLD_MS,
    async onOverflow(cause, mayRetry) {
      const next = await askForLess(cause, mayRetry);
      isAnswered = next !== undefined && !next.whole;
      return isAnswered ? (next?.response.body ?? undefined) : undefined;
    },
  };
  const isEvents = response.headers.get("content-type")?.includes("event-stream");
  const chunks = (isEvents ? relayEvents : relayJson)(response.body, watch);
  const onEnd = (): void => turn.finish(isAnswered, inputTokens);
  const relayed = relay(response, toStream(chunks, { onCancel: hangUp, onEnd }));
  // A retry makes the stream another length.
  if (isEvents) relayed.headers.delete("content-length");
  return { response: relayed, isChanged, failure };
}

export function relay(response: Response, body: BodyInit | null = response.body): Response {
  return new Response(body, { status: response.status, headers: headersForClient(response) });
}
