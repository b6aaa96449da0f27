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

export async function findScope(headers: Headers, url: URL, model: string): Promise<Scope> {
  const sent = [...headers, ...url.searchParams];
  const keys = sent.filter(([name]) => CREDENTIAL.test(name));
  // Beside a key, cookies are a load balancer's, and change all the time.
  const credential = keys.length > 0 ? keys : headers.get("cookie");
  const session = sent.filter(([name]) => SESSION.has(name));
  const text = JSON.stringify(["windrow proxy", credential, session, model]);
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-512", encode(text)));
  return { name: toHex(hash.subarray(0, 16)), secret: hash.slice(32) };
}

/**
 * Names each prefix of a conversation: entry `n` stands for the first `n + 1` messages. A name only
 * finds a state, which the compactor then checks against the whole text. So samples are enough.
 */
export function namePrefixes(messages: readonly Message[]): string[] {
  let [low, high] = [1, 2];
  function add(text: string): void {
    low += text.length;
    const stride = Math.ceil(text.length / SAMPLES);
    for (let at = 0; at < text.length; at += stride) {
      low = Math.imul(low ^ text.charCodeAt(at), 0x9e3779b1);
      low ^= low >>> 15;
      high = Math.imul(high ^ (high >>> 13) ^ low, 0x85ebca6b);
    }
  }
  let isLeading = true;
  return messages.map(({ role, parts }) => {
    // A system prompt often carries the time.
    isLeading &&= role === "system";
    if (!isLeading) for (const text of [role, ...parts.flatMap(stableTexts)]) add(text);
    return `${(low >>> 0).toString(36)}-${(high >>> 0).toString(36)}`;
  });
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
