import type { Log } from "@windrow/messages/logs";
import { inspect } from "./inspection.js";
import { renderPage } from "./page/page.js";

export interface InspectionInput extends Pick<Log, "format" | "messages" | "system" | "tools"> {
  /** The page's title. */
  name: string;
  /** Replays the conversation with compaction at this limit. */
  maxTokens?: number | undefined;
  /** Default: exact counts in o200k. */
  count?: ((text: string) => number) | undefined;
}

/** The `inspect` page of a conversation, as one HTML document with its own security policy. */
export async function renderInspection(input: InspectionInput): Promise<string> {
  const { name, maxTokens, count, ...conversation } = input;
  const log = { ...conversation, kind: conversation.format.name as Log["kind"], warnings: [] };
  return renderPage(name, await inspect(log, maxTokens));
}
