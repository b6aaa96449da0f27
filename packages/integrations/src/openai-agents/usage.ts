import type { Usage } from "@openai/agents";
import { noteUsage } from "../core/late-usage.js";
import type { RunningAgent } from "./model.js";

const watched = new WeakSet<RunningAgent>();

const newest = (usage: Usage): number | undefined => usage.requestUsageEntries?.at(-1)?.inputTokens;

/** A filter is shown no usage, but an agent announces each tool call and final reply with its run's. */
export function watchUsage(agent: RunningAgent): void {
  if (watched.has(agent)) return;
  watched.add(agent);
  agent.on("agent_tool_start", ({ usage }, _, { toolCall }) => {
    if ("callId" in toolCall) noteUsage({ callId: String(toolCall.callId) }, newest(usage));
  });
  agent.on("agent_end", ({ usage }, reply) => noteUsage({ reply }, newest(usage)));
}
