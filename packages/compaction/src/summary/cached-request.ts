import { DROP_STALE_THINKING, type Message, type RequestPatch } from "@windrow/messages";
import { noteInMask } from "../markers.js";
import { sum } from "../numbers.js";
import type { Settings } from "../options.js";
import { withBridges } from "../view/bridges.js";
import { madeEntry, type Entry, type Group } from "../view/entry.js";
import { mayHoldStaleReasoning } from "../view/stale-reasoning.js";
import { messagesOf, tokensOf, type View } from "../view/view.js";
import { inContextPrompt } from "./prompt.js";

/** For the framing of the prompt's message, and of a bridge before it. */
const FRAMING = 32;

/** An earlier request, which the provider is likely to have cached. */
export interface CachedRequest {
  tokens: number;
  /** How many turns of the history it reaches. */
  covers: number;
  /** The summary that its recap holds. */
  summary: string | undefined;
  /** The tokens that a prompt after it may spend on quoting what it does not show. */
  spare: number;
  shows: (message: Message) => boolean;
  extend: (prompt: string) => { messages: unknown[]; requestPatch?: RequestPatch };
}

function isMasked({ changes }: Entry): boolean {
  return Object.values(changes).some(
    (change) => change && noteInMask(change.output ?? change.text ?? "") !== undefined,
  );
}

const startsReply = (groups: Group[], index: number): boolean =>
  groups[index]?.[0]?.original.role === "assistant" &&
  groups[index]?.[0]?.source !== -1 &&
  groups[index - 1]?.at(-1)?.original.role !== "assistant";

/** The last request that `sent` extends and that has room for the summary's prompt after it. */
export function cachedRequest(sent: View, settings: Settings): CachedRequest | undefined {
  const { groups } = sent;
  const { count, maxTokens, summaryInstructions } = settings;
  if (!settings.summarizeInContext) return undefined;
  const most = maxTokens - count(inContextPrompt(" ", maxTokens, summaryInstructions)) - FRAMING;
  let [end, tokens] = [groups.length, tokensOf(sent)];
  while (--end > 0) {
    tokens -= sum(groups[end] ?? [], (entry) => entry.tokens);
    if (tokens <= most && startsReply(groups, end)) break;
  }
  const covers = end > 0 ? groups[end]?.[0]?.source : undefined;
  if (covers === undefined) return undefined;

  const view = { ...sent, groups: groups.slice(0, end) };
  const whole = view.groups.flat().filter((entry) => !isMasked(entry));
  const shown = new Set(whole.map(({ original }) => original));
  return {
    tokens,
    covers,
    summary: sent.recap?.content.summary,
    spare: most - tokens,
    shows: (message) => shown.has(message),
    extend(prompt) {
      const asking = [madeEntry("user", prompt, settings)];
      const ending = withBridges([...view.groups.slice(-1), asking], settings);
      return {
        messages: messagesOf({ ...view, groups: [...view.groups.slice(0, -1), ...ending] }),
        ...(mayHoldStaleReasoning(view, Infinity) && { requestPatch: DROP_STALE_THINKING }),
      };
    },
  };
}
