import { fileURLToPath } from "node:url";
import { createAgent, PENDING, type Agent, type AgentOptions } from "@windrow/agent-runtime";
import { loadDefinitions } from "@windrow/definitions/node";
import { noteTool, readOnlyTools } from "./tools.js";

const DEFINITIONS = fileURLToPath(new URL("../definitions", import.meta.url));

export interface ExampleOptions extends Pick<AgentOptions, "model" | "store" | "summarizer"> {
  /** The code to read. */
  folder: string;
  /** The file that notes are added to. */
  notes: string;
}

/** The whole agent. The demonstration, the chat and any worker all run this one. */
export async function createExampleAgent({
  folder,
  notes,
  ...options
}: ExampleOptions): Promise<Agent> {
  return createAgent({
    ...options,
    system: "You answer questions about the code in one folder. Look before you answer. Be brief.",
    tools: { ...readOnlyTools(folder), save_note: noteTool(notes) },
    approve: ({ name }) => (name === "save_note" ? PENDING : true),
    definitions: await loadDefinitions({ folders: [DEFINITIONS], project: false, home: false }),
  });
}
