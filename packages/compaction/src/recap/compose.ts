import type { Message } from "@windrow/messages";
import type { Settings } from "../options.js";
import type { SummaryReceipt } from "../receipt.js";
import { FRAMING } from "../size/request.js";
import { writeProse } from "../summary/prose.js";
import { madeEntry } from "../view/entry.js";
import type { View } from "../view/view.js";
import { fitRecap, summaryRoom, withoutRemarks } from "./fit.js";
import type { Recap } from "./layout.js";

export type RecapMessage = NonNullable<View["recap"]>;

/** `whole` as a message of at most `room` tokens, or its shortest form if that is too few. */
export function recapMessage(whole: Recap, room: number, settings: Settings): RecapMessage {
  const { recap, text } = fitRecap(whole, room - FRAMING.message, settings);
  return { entry: madeEntry("user", text, settings), content: recap, text };
}

/** The same with a model's summary of `folded`, or no recap where the model gave none. */
export async function recapMessageWithProse(
  whole: Recap,
  folded: readonly Message[],
  room: number,
  settings: Settings,
): Promise<{ recap?: RecapMessage; summary: SummaryReceipt }> {
  const cap = settings.summarize ? summaryRoom(whole.ledger, room - FRAMING.message, settings) : 0;
  const { summary, receipt } = await writeProse(folded, whole.summary, cap, settings);
  if (!summary) return { summary: receipt };
  const recap = recapMessage(
    { ...whole, ledger: withoutRemarks(whole.ledger), summary },
    room,
    settings,
  );
  return { recap, summary: receipt };
}
