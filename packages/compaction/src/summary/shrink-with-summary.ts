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
  const previous = view.recap?.content.summary;
  // What is clipped from the newest step was never in a request, so the agent loses nothing.
  const messages = leaving.flatMap(({ source, original }) => (source < newest ? original : []));
  const request = cachedRequest(view, settings);
  const { summary, receipt } = await writeProse(
    leaving.map(({ original }) => original),
    previous,
    room,
    settings,
    { inContext: request && { request, previous, messages } },
  );
  return { ...(summary ? withSummary(summary) : shrink(view, settings)), summary: receipt };
}
