import type { Settings } from "../options.js";
import { draftForSummary, shrink, type Shrunk } from "../shrink.js";
import { newestStep } from "../view/steps.js";
import type { View } from "../view/view.js";
import { cachedRequest } from "./cached-request.js";
import { writeProse } from "./prose.js";

/** The source of the newest step's first message. */
export function newestSource({ groups }: View): number {
  return groups[newestStep(groups)]?.[0]?.source ?? 0;
}

/** Compacts with a model's summary of what leaves. If the model fails, compacts as without one. */
export async function shrinkWithSummary(view: View, settings: Settings): Promise<Shrunk> {
  if (!settings.summarize) return shrink(view, settings);
  const { leaving, room, withSummary } = draftForSummary(view, settings);
  const newest = newestSource(view);
  const { summary, receipt } = await writeProse(
    leaving.map(({ original }) => original),
    view.recap?.content.summary,
    room,
    settings,
    {
      request: cachedRequest(view, settings),
      // What is clipped from the newest step was never in a request, so the agent loses nothing.
      messagesInContext: leaving.flatMap(({ source, original }) =>
        source < newest ? original : [],
      ),
    },
  );
  return { ...(summary ? withSummary(summary) : shrink(view, settings)), summary: receipt };
}
