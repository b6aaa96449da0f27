// What some servers that speak OpenAI's chat API demand beyond it.
import { isRecord, parseJson } from "../json.js";

interface WireCall {
  id: string;
  function?: { name: string; arguments: string };
  extra_content?: unknown;
}

interface WireMessage {
  role: string;
  content?: unknown;
  tool_call_id?: string;
  tool_calls?: WireCall[];
  reasoning_content?: string | undefined;
}

type Fit = (message: WireMessage, previous: WireMessage | undefined) => WireMessage | WireMessage[];

export function fitChat(
  provider: string | undefined,
  id: string,
): (wire: WireMessage[]) => WireMessage[] {
  let fit: Fit = (message) => message;
  if (provider === "mistral") fit = forMistral;
  if (provider === "deepseek") fit = forDeepSeek;
  if (provider === "google" && !/gemini-[12]\b/.test(id)) fit = forGemini;
  return (wire) =>
    wire.flatMap((message, index) => fit(mapCalls(message, withJsonInput), wire[index - 1]));
}

function mapCalls(
  message: WireMessage,
  change: (call: WireCall, index: number) => WireCall,
): WireMessage {
  return message.tool_calls ? { ...message, tool_calls: message.tool_calls.map(change) } : message;
}

/** vLLM and llama.cpp parse old calls for their templates, and fail on one that was cut off. */
function withJsonInput(call: WireCall): WireCall {
  if (!call.function || isRecord(parseJson(call.function.arguments))) return call;
  const input = JSON.stringify({ input: call.function.arguments });
  return { ...call, function: { ...call.function, arguments: input } };
}

/** Every assistant turn must return its reasoning, even one that another model wrote. */
function forDeepSeek(message: WireMessage): WireMessage {
  return message.role === "assistant" ? { reasoning_content: "", ...message } : message;
}

/** Gemini 3 wants a signature on each step's first call, and documents this stand-in. */
function forGemini(message: WireMessage): WireMessage {
  const extra_content = { google: { thought_signature: "skip_thought_signature_validator" } };
  return mapCalls(message, (call, index) => (index === 0 ? { extra_content, ...call } : call));
}

/** A call's id is nine letters and digits, and no user turn comes straight after a result. */
function forMistral(
  message: WireMessage,
  previous: WireMessage | undefined,
): WireMessage | WireMessage[] {
  if (message.role === "user" && previous?.role === "tool") {
    return [{ role: "assistant", content: "(continuing)" }, message];
  }
  if (message.tool_call_id) return { ...message, tool_call_id: mistralId(message.tool_call_id) };
  return mapCalls(message, (call) => ({ ...call, id: mistralId(call.id) }));
}

function mistralId(id: string): string {
  if (/^[a-z\d]{9}$/i.test(id)) return id;
  // A hash, so that the id is the same in every request. No step passes 2^53.
  let hash = 0;
  for (const character of id) hash = (hash * 83 + character.charCodeAt(0)) % (36 ** 9 - 1);
  return hash.toString(36).padStart(9, "0");
}
