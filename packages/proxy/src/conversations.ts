import type { Compactor } from "@windrow/compaction";
import type { Format } from "@windrow/messages";
import { LRUCache } from "lru-cache";
import { readMessages, type Api } from "./apis.js";
import type { JsonBody } from "./json-body.js";

const MOST_CONVERSATIONS = 256;
/** Bytes for each byte of a request: itself, its parsed form, and what its compactor remembers. */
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
  /** The name of its scope. */
  scope: string;
  json: JsonBody;
  /** While no request uses it: the compactor, which remembers counts, and the state it last saved. */
  idle?: { compactor: Compactor; state: string } | undefined;
}

export type LiveConversations = LRUCache<string, Live>;

export function createLiveConversations(maxSize: number): LiveConversations {
  return new LRUCache({
    max: MOST_CONVERSATIONS,
    maxSize,
    sizeCalculation: ({ json }) => WEIGHT * json.view.byteLength,
  });
}

export function readLastRequest({ api, json }: Live): LastRequest {
  const body = structuredClone(json.fields);
  const messages = readMessages(api, body) ?? [];
  return { format: api.format, messages, system: api.system(body), tools: body.tools };
}
