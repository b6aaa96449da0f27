import type { Settings } from "../options.js";
import { draftForSummary, shrink, type Shrunk } from "../shrink.js";
import type { View } from "../view/view.js";
import { writeProse } from "./prose.js";

/** Compacts with a model's summary of what leaves. If the model fails, compacts as without one. */
export async function shrinkWithSummary(view: View, settings: Settings): Promise<Shrunk> {
  if (!settings.summarize) return shrink(view, settings);
  const { leaving, room, withSummary } = draftForSummary(view, settings);
  const originals = leaving.map(({ original }) => original);
  const { summary, receipt } = await writeProse(
    originals,
    view.recap?.content.summary,
    room,
    settings,
  );
  return { ...(summary ? withSummary(summary) : shrink(view, settings)), summary: receipt };
}
