import { fileURLToPath } from "node:url";
import { createAgent, type Agent, type AgentOptions } from "@windrow/agent-runtime";
import { loadDefinitions } from "@windrow/definitions/node";
import { readOnlyTools } from "./tools.js";

const DEFINITIONS = fileURLToPath(new URL("../definitions", import.meta.url));

export interface ExampleOptions extends Pick<AgentOptions, "model" | "store" | "summarizer"> {
  /** The code to read. */
  folder: string;
}

/** The whole agent. The demonstration, the chat and any worker all run this one. */
export async function createExampleAgent({ folder, ...options }: ExampleOptions): Promise<Agent> {
  return createAgent({
    ...options,
    system: "You answer questions about the code in one folder. Look before you answer. Be brief.",
    tools: readOnlyTools(folder),
    definitions: await loadDefinitions({ folders: [DEFINITIONS], project: false, home: false }),
  });
}
