import type { ConversationRef, Store } from "@windrow/agent-runtime";
import { PostgresStoreError } from "./errors.js";

const PAGE_EVENTS = 100;

export interface CopyOptions {
  from: Store;
  to: Store;
  tenantId: string;
  /** Copies only this conversation and its forks. Default: all of the tenant's. */
  conversationId?: string | undefined;
}

export interface CopyResult {
  conversations: number;
  /** Those that `to` did not have yet. */
  events: number;
}

/** Copies between any two stores. Run again, it adds what is new. It overwrites and deletes nothing. */
export async function copyConversations(options: CopyOptions): Promise<CopyResult> {
  const { from, to, tenantId, conversationId: only } = options;
  const ids = (await from.list(tenantId)).filter(
    (id) => only === undefined || id === only || id.startsWith(`${only}/fork-`),
  );
  if (only !== undefined && !ids.includes(only)) {
    const message = `Tenant ${JSON.stringify(tenantId)} has no conversation ${JSON.stringify(only)} to copy.`;
    throw new PostgresStoreError("invalid_input", message);
  }
  let events = 0;
  // Forks first: a parent that arrived without its fork would run that fork's tools again.
  for (const conversationId of ids.sort().reverse()) {
    events += await copyOne(from, to, { tenantId, conversationId });
  }
  return { conversations: ids.length, events };
}

async function copyOne(source: Store, target: Store, ref: ConversationRef): Promise<number> {
  let copied = 0;
  for (let from = 0; ; from += PAGE_EVENTS) {
    const range = { from, to: from + PAGE_EVENTS };
    const [wanted, present] = await Promise.all([source.read(ref, range), target.read(ref, range)]);
    for (const [index, event] of wanted.entries()) {
      if (JSON.stringify(present[index]) === JSON.stringify(event)) continue;
      if (!(await target.append(ref, from + index, event))) {
        const name = JSON.stringify(ref.conversationId);
        const message = `The target has another event ${from + index} in conversation ${name}. It was left as it is.`;
        throw new PostgresStoreError("copy_conflict", message);
      }
      copied++;
    }
    if (wanted.length < PAGE_EVENTS) return copied;
  }
}
