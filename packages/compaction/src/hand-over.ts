import { account } from "./account.js";
import { ContextTooSmallError } from "./errors.js";
import { callLine } from "./read/call-shape.js";
import { callsByResult } from "./read/exchanges.js";
import { extractLedger } from "./read/extract.js";
import { emptyLedger } from "./read/ledger.js";
import { isStandIn } from "./markers.js";
import { settingsOf, type CompactOptions } from "./options.js";
import { recapMessage, recapMessageWithProse } from "./recap/compose.js";
import type { Receipt } from "./receipt.js";
import { FRAMING } from "./size/request.js";
import { oneLine, tail } from "./text.js";
import type { Group } from "./view/entry.js";
import { readHistory } from "./view/history.js";
import { viewWithOwnRecap } from "./view/view.js";

export type HandOverOptions<Wire = unknown> = Omit<
  CompactOptions<unknown, Wire>,
  "pin" | "force" | "budgetRatio"
>;

const LAST_RESULT_LENGTH = 300;

/** What a conversation that stops in mid-task has just seen, lest its successor do that again. */
function lastResults(step: Group): string[] {
  return [...callsByResult(step.map(({ original }) => original))].flatMap(([result, call]) => {
    const ending =
      "output" in result && oneLine(tail(result.output, LAST_RESULT_LENGTH), LAST_RESULT_LENGTH);
    return ending ? `${callLine(call)} was the last step, and its result ends: ${ending}` : [];
  });
}

/** A recap of the whole conversation within `maxTokens`, as a note for whoever takes it over. */
export async function handOver<Wire = unknown>(
  messages: readonly NoInfer<Wire>[],
  options: HandOverOptions<Wire>,
): Promise<{ recap: string; receipt: Receipt }> {
  const settings = settingsOf(options);
  settings.signal?.throwIfAborted();
  const history = readHistory(messages, settings);
  const before = viewWithOwnRecap(history, settings);
  const originals = before.groups.flat().map(({ original }) => original);
  const previous = before.recap?.content ?? { folded: 0, ledger: emptyLedger() };
  const turns = originals.map((message) => ({ message, isFolded: true }));
  const ledger = extractLedger(previous.ledger, turns, settings);
  ledger.lists.actions.push(...lastResults(before.groups.at(-1) ?? []));
  const folded = originals.filter((message) => !isStandIn(message)).length;
  const whole = {
    ...previous,
    folded: previous.folded + folded,
    ledger,
    standsAlone: true,
  };

  const fixed = { system: 0, tools: 0, framing: FRAMING.request };
  const room = settings.maxTokens - fixed.framing;
  const plain = recapMessage(whole, room, settings);
  if (plain.entry.tokens > room) {
    const framing = fixed.framing + plain.entry.tokens;
    throw new ContextTooSmallError(settings.maxTokens, {
      ...fixed,
      pins: 0,
      newestStep: 0,
      framing,
    });
  }
  const { recap = plain, summary } = await recapMessageWithProse(whole, originals, room, settings);
  const view = { ...before, system: [], fixed, recap, groups: [] };
  const receipt = account(messages, before, { view, folded, summary }, settings);
  return { recap: recap.text, receipt: { ...receipt, repairs: history.repairs } };
}
