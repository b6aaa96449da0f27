// What can be neither masked nor folded is clipped: the newest step, and what shares a group with a pin.
import type { Settings } from "../options.js";
import { noFacts } from "../read/facts.js";
import { writeRecap } from "../recap/write.js";
import { partTokens } from "../size/request.js";
import { withBridges, withoutBridges } from "../view/bridges.js";
import {
  isHeld,
  looseTokens,
  withChanges,
  type Change,
  type Entry,
  type Group,
} from "../view/entry.js";
import { newestStep } from "../view/steps.js";
import { looseTokensOf, type View } from "../view/view.js";
import { SHARES } from "../weigh/weights.js";
import { mediaMask } from "../write/masks.js";
import { isTextFile, squeeze, unclippableTokens } from "./squeeze.js";

/** The rest is for the text beside the media. */
const MEDIA_SHARE = 0.9;
/** The line breaks stand for the tokens around a message. */
const SHORTEST_RECAP = `${writeRecap({ folded: 1e6, facts: { ...noFacts(), omitted: { requests: 1e6 } } }, "")}\n\n\n\n`;

function withoutMedia(entry: Entry, index: number, settings: Settings): Change {
  const part = entry.parts[index];
  if (part?.type === "media" && !isTextFile(part)) return { text: mediaMask(part, settings) };
  if (part?.type !== "tool-result" || entry.original.role === "assistant") return null;
  const attached = part.attachments?.filter(({ type }) => type === "media").length;
  const note = `[windrow: the ${attached} attached files did not fit and are not shown. Ask for fewer or smaller ones.]`;
  return attached ? { output: `${part.output}\n${note}`.trim(), dropAttachments: true } : null;
}

/** Media cannot be clipped, so the oldest goes until the rest is within `room`. The user's last file stays. */
function withMediaThatFits(groups: readonly Group[], room: number, settings: Settings): Group[] {
  let excess = unclippableTokens(groups, settings) - room;
  const lastFile = groups
    .flat()
    .flatMap(({ parts, original }) => (original.role === "user" ? parts : []))
    .findLast((part) => part?.type === "media");
  const isResult = groups.some((group) =>
    group.some(({ parts }) => parts.some((part) => part?.type === "tool-result")),
  );
  return groups.map((group) =>
    group.map((entry) => {
      const changes: Record<number, Change> = {};
      for (const [index, part] of entry.parts.entries()) {
        const change =
          excess > 0 &&
          !entry.pinned &&
          (part !== lastFile || isResult) &&
          withoutMedia(entry, index, settings);
        if (!part || !change) continue;
        changes[index] = change;
        excess -= partTokens(part, settings) - settings.count(change.text ?? change.output ?? "");
      }
      return withChanges(entry, changes, settings);
    }),
  );
}

/** The view's groups with no bridges, those that stay clipped to their share or to what the others leave. */
export function fitWhatStays(
  view: View,
  { room, aim }: { room: number; aim: number },
  settings: Settings,
): Group[] {
  const groups = withoutBridges(view.groups);
  const newest = newestStep(groups);
  const stays = (group: Group, index: number): boolean => index >= newest || isHeld(group);
  const given = groups.filter(stays);
  const others = looseTokensOf(view) - looseTokens(given);
  const bridges = looseTokens(withBridges(given, settings)) - looseTokens(given);
  const leastForOthers = Math.min(others, settings.count(SHORTEST_RECAP) + bridges);

  const staying = withMediaThatFits(given, (room - leastForOthers) * MEDIA_SHARE, settings);
  const unclippable = unclippableTokens(staying, settings);
  const forOthers = Math.max(
    leastForOthers,
    Math.min(others, aim * SHARES.recap, (room - unclippable) / 2),
  );
  const budget = Math.min(
    Math.max(unclippable + aim * SHARES.newestStep, aim - others),
    room - forOthers,
  );
  const clipped = squeeze(staying, budget, settings).values();
  return groups.map((group, index) =>
    stays(group, index) ? (clipped.next().value ?? group) : group,
  );
}
