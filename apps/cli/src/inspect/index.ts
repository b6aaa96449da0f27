import type { Log } from "@windrow/messages/logs";
import { inspect, type InspectOptions } from "./inspection.js";
import { renderPage } from "./page/page.js";

export interface InspectionInput
  extends InspectOptions, Pick<Log, "format" | "messages" | "system"> {
  tools?: unknown;
  /** The page's title. */
  name: string;
}

/** The `inspect` page of a conversation, as one HTML document with its own security policy. */
export async function renderInspection(input: InspectionInput): Promise<string> {
  const { format, messages, system, tools } = input;
  const log: Log = { kind: format.name as Log["kind"], format, messages, system, warnings: [] };
  if (tools != null) log.tools = [tools].flat();
  return renderPage(input.name, await inspect(log, input));
}
