import { account } from "./account.js";
import { OUTPUT_TOKEN_CAP } from "./constants.js";
import { ContextTooSmallError } from "./errors.js";
import { fill } from "./fill.js";
import { settingsOf, type CompactOptions } from "./options.js";
import type { Receipt } from "./receipt.js";
import { createJob } from "./shrink.js";
import { FRAMING } from "./size/request.js";
import { writeProse } from "./summary/prose.js";
import { readHistory } from "./view/history.js";
import { tokensOf, viewWithOwnRecap } from "./view/view.js";
import { SHARES } from "./weigh/weights.js";

export type HandOverOptions<Wire = unknown> = Omit<
  CompactOptions<unknown, Wire>,
  "pin" | "force" | "budgetRatio"
>;

/** A recap of the whole conversation within `maxTokens`, as a note for whoever takes it over. */
export async function handOver<Wire = unknown>(
  messages: readonly NoInfer<Wire>[],
  options: HandOverOptions<Wire>,
): Promise<{ recap: string; receipt: Receipt }> {
  const settings = settingsOf(options);
  settings.signal?.throwIfAborted();
  const history = readHistory(messages, settings);
  const before = viewWithOwnRecap(history, settings);
  const fixed = { system: 0, tools: 0, framing: FRAMING.request };
  const room = settings.maxTokens - fixed.framing;
  const job = { ...createJob({ ...before, system: [], fixed }, settings), room, aim: room };
  const turns = { kept: [], masked: [], folded: before.groups.flat() };

  // An empty summary asks for a recap even where there is nothing to put in it.
  const previous = before.recap?.content.summary ?? "";
  const plain = fill(job, turns, previous);
  if (tokensOf(plain.view) > settings.maxTokens) {
    const framing = tokensOf(plain.view);
    throw new ContextTooSmallError(settings.maxTokens, {
      ...fixed,
      pins: 0,
      newestStep: 0,
      framing,
    });
  }
  const originals = turns.folded.map(({ original }) => original);
  const cap = Math.floor(Math.min(OUTPUT_TOKEN_CAP, room * SHARES.summary));
  const { summary, receipt: cost } = await writeProse(
    originals,
    previous || undefined,
    cap,
    settings,
  );
  const after = summary ? fill(job, turns, summary) : plain;
  const receipt = account(messages, before, { ...after, summary: cost }, settings);
  const warnings = [...receipt.warnings, ...settings.mistakes];
  return {
    recap: after.view.recap?.text ?? "",
    receipt: { ...receipt, repairs: history.repairs, warnings },
  };
}
