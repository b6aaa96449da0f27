import { DROP_STALE_THINKING, type Message, type RequestPatch } from "@windrow/messages";
import { noteInMask } from "../markers.js";
import { sum } from "../numbers.js";
import type { Settings } from "../options.js";
import { messageTokens } from "../size/request.js";
import { withBridges } from "../view/bridges.js";
import { madeEntry, type Entry, type Group } from "../view/entry.js";
import { mayHoldStaleReasoning } from "../view/stale-reasoning.js";
import { messagesOf, tokensOf, type View } from "../view/view.js";
import { inContextPrompt } from "./prompt.js";

/** For the framing of the prompt's message and a bridge before it, or of one text that it quotes. */
const FRAMING = 32;
/** The most of the limit to set aside for quoting. More is summarised apart, and then quoted. */
const MOST_QUOTED = 1 / 4;

/** An earlier request, which the provider is likely to have cached. */
export interface CachedRequest {
  tokens: number;
  /** How many turns of the history it reaches. */
  covers: number;
  /** Whether its recap has all of this summary. */
  holds: (summary: string) => boolean;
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

/** What a summary is made from. */
export interface Sources {
  previous: string | undefined;
  messages: readonly Message[];
}

function shownIn(groups: readonly Group[]): Set<Message> {
  return new Set(groups.flat().flatMap((entry) => (isMasked(entry) ? [] : entry.original)));
}

const holdsSummary = ({ recap }: View, summary: string): boolean =>
  !!recap?.content.summary?.includes(summary);

/** About the tokens that quoting takes, of those sources that `sent` does not show. */
export function tokensToQuote(
  { previous, messages }: Sources,
  sent: View,
  settings: Settings,
): number {
  const shown = shownIn(sent.groups);
  const summary =
    previous && !holdsSummary(sent, previous) ? settings.count(previous) + FRAMING : 0;
  const unseen = messages.filter((message) => !shown.has(message));
  return summary + sum(unseen, (message) => messageTokens(message, settings) + FRAMING);
}

/** The last request that `sent` extends and that has room for the summary's prompt after it. */
export function cachedRequest(
  sent: View,
  settings: Settings,
  toQuote = 0,
): CachedRequest | undefined {
  const { groups } = sent;
  const { count, maxTokens, summaryInstructions } = settings;
  if (!settings.summarizeInContext) return undefined;
  const most = maxTokens - count(inContextPrompt(" ", maxTokens, summaryInstructions)) - FRAMING;
  const quoted = Math.min(toQuote, maxTokens * MOST_QUOTED);
  let [end, tokens] = [groups.length, tokensOf(sent)];
  while (--end > 0) {
    tokens -= sum(groups[end] ?? [], (entry) => entry.tokens);
    if (tokens + quoted <= most && startsReply(groups, end)) break;
  }
  const covers = end > 0 ? groups[end]?.[0]?.source : undefined;
  if (covers === undefined) return undefined;

  const view = { ...sent, groups: groups.slice(0, end) };
  const shown = shownIn(view.groups);
  return {
    tokens,
    covers,
    holds: (summary) => holdsSummary(sent, summary),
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
