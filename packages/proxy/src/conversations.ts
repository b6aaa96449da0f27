import type { Compactor } from "@windrow/compaction";
import type { Format } from "@windrow/messages";
import { LRUCache } from "lru-cache";
import { readMessages, type Api } from "./apis.js";
import type { Fields } from "./json.js";

const MOST_CONVERSATIONS = 256;
/** Bytes for each character of a request: its text, and what its compactor remembers of it. */
const WEIGHT = 4;

/** A conversation that this process has lately served. The totals are of this process alone. */
export interface Conversation {
  id: string;
  model: string;
  /** The name of the API's format. */
  api: string;
  lastSeen: Date;
  requests: number;
  compactions: number;
  tokensSent: number;
  /** An estimate of how many more would have been sent without compaction. */
  tokensSaved: number;
  /** The size of the last request as it was sent. */
  lastTokens: number;
  /** `undefined` while no limit is known. */
  maxTokens: number | undefined;
}

/** A conversation's last request, as the client sent it. */
export interface LastRequest {
  format: Format<unknown>;
  messages: unknown[];
  system: unknown;
  tools: unknown;
}

export interface Live {
  figures: Conversation;
  api: Api;
  text: string;
  /** While no request uses it: the compactor, which remembers counts, and the state it last saved. */
  idle?: { compactor: Compactor; state: string } | undefined;
}

export type LiveConversations = LRUCache<string, Live>;

export function createLiveConversations(maxSize: number): LiveConversations {
  return new LRUCache({
    max: MOST_CONVERSATIONS,
    maxSize,
    sizeCalculation: ({ text }) => WEIGHT * text.length,
  });
}

export function readLastRequest({ api, text }: Live): LastRequest {
  const body = JSON.parse(text) as Fields;
  const messages = readMessages(api, body) ?? [];
  return { format: api.format, messages, system: api.system(body), tools: body.tools };
}
