import type { Message, Part } from "@windrow/messages";
import { encode, toHex, type Bytes } from "./bytes.js";

/** Gateways each have their own header for a key, so any name that sounds like one counts. */
const CREDENTIAL = /^(?!.*idempoten).*(?:auth|key|token|secret|signature)/i;
/** Where a client names its conversation or its user, those are kept apart too. */
const SESSION = new Set([
  "x-claude-code-session-id",
  "x-claude-code-agent-id",
  "thread-id",
  "x-session-affinity",
  "x-openwebui-user-id",
  "x-openwebui-chat-id",
  "chatgpt-account-id",
]);
const SAMPLES = 64;

/** Whose state a request may reach. Both fields are one-way hashes of its credential. */
export interface Scope {
  name: string;
  /** Encrypts the state in a shared store. It is never stored. */
  secret: Bytes;
}

export async function findScope(headers: Headers, url: URL): Promise<Scope> {
  const sent = [...headers, ...url.searchParams];
  const keys = sent.filter(([name]) => CREDENTIAL.test(name));
  // Beside a key, cookies are a load balancer's, and change all the time.
  const credential = keys.length > 0 ? keys : headers.get("cookie");
  const session = sent.filter(([name]) => SESSION.has(name));
  const text = JSON.stringify(["windrow proxy", credential, session]);
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-512", encode(text)));
  return { name: toHex(hash.subarray(0, 16)), secret: hash.slice(32) };
}

export interface Prefixes {
  count: number;
  /** The name of the first `index + 1` messages. */
  name: (index: number) => string;
  /** The name of the longest prefix that the next request is likely to have too. */
  settled: string;
}

type Digest = readonly [low: number, high: number];

function mix([first, second]: Digest, code: number): Digest {
  const spread = Math.imul(first ^ code, 0x9e3779b1);
  const low = spread ^ (spread >>> 15);
  return [low, Math.imul(second ^ (second >>> 13) ^ low, 0x85ebca6b)];
}

function digestTexts(texts: string[], samples: number): Digest {
  let digest: Digest = [1, 2];
  for (const text of texts) {
    digest = mix(digest, text.length);
    const stride = Math.ceil(text.length / samples);
    for (let at = 0; at < text.length; at += stride) digest = mix(digest, text.charCodeAt(at));
  }
  return digest;
}

const digests = new WeakMap<Message, Digest>();

/**
 * Names the prefixes of a conversation with `model`. A name only finds a state, which the compactor
 * then checks against the whole text. So samples are enough.
 */
export function namePrefixes(messages: readonly Message[], model: string): Prefixes {
  let chain = digestTexts([model], model.length);
  let isLeading = true;
  const chains = messages.map((message) => {
    // A system prompt often carries the time.
    isLeading &&= message.role === "system";
    if (isLeading) return chain;
    const own =
      digests.get(message) ??
      digestTexts([message.role, ...message.parts.flatMap(stableTexts)], SAMPLES);
    digests.set(message, own);
    return (chain = mix(mix(chain, own[0]), own[1]));
  });
  const name = (index: number): string =>
    (chains[index] ?? chain).map((half) => (half >>> 0).toString(36)).join("-");
  // What follows the last step may be a reminder that is not kept, or a question that is edited.
  const settled = messages.findLastIndex(({ role }) => role === "assistant" || role === "tool");
  return { count: messages.length, name, settled: name(settled) };
}

/** What stays the same when a client stores a part and sends it again. Key order and URLs do not. */
function stableTexts(part: Part): string[] {
  switch (part.type) {
    case "text":
      return [part.text];
    case "tool-call":
      return [part.id, part.name];
    case "tool-result":
      return /^[[{]/.test(part.output) ? [part.id] : [part.id, part.output];
    default:
      return [];
  }
}
