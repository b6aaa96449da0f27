import { GAP } from "../markers.js";
import type { Settings } from "../options.js";
import { hasPart, madeEntry, type Group } from "./entry.js";

/** The role of the message that must stand between two groups that a fold made neighbours, if any. */
function bridgeRole(before: Group, after: Group): "user" | "assistant" | undefined {
  const [last, next] = [before.at(-1), after[0]];
  if (!last || !next || next.source === last.source + 1) return undefined;
  // Gemini wants a call to follow a user's turn, and Anthropic would merge the two replies.
  if (last.original.role === "assistant" && next.original.role === "assistant") return "user";
  // Mistral refuses a user after a result. DeepSeek refuses a reply without its reasoning, and wins.
  const reasons = hasPart(before, (part) => part.type === "reasoning");
  return last.original.role === "tool" && next.original.role !== "assistant" && !reasons
    ? "assistant"
    : undefined;
}

export function withBridges(groups: readonly Group[], settings: Settings): Group[] {
  return groups.flatMap((group, index) => {
    const role = bridgeRole(groups[index - 1] ?? [], group);
    return role ? [[madeEntry(role, GAP, settings)], group] : [group];
  });
}

export function withoutBridges(groups: readonly Group[]): Group[] {
  return groups.filter(([entry]) => entry?.source !== -1);
}
