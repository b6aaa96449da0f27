import type { ConversationRef } from "@windrow/agent-runtime";

/** Temporal's SQL stores hold 255 characters. */
const LONGEST_ID = 255;

/** One id for each conversation of each agent, so that Temporal runs one workflow for it at a time. */
export async function workflowIdOf(taskQueue: string, ref: ConversationRef): Promise<string> {
  const id = [taskQueue, ref.tenantId, ref.conversationId].map(encodeURIComponent).join("/");
  if (id.length <= LONGEST_ID) return id;
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(id));
  const hex = Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0"));
  return `${id.slice(0, 100)}#${hex.join("")}`;
}
