// The inputs of the two tools that the runtime answers itself.
import type { ToolSchema } from "@windrow/model-adapters";
import * as z from "zod";
import { SKILL_TOOL } from "../skills.js";

export const recallInput = z.object({ query: z.string(), offset: z.number().nullish() });
export const skillInput = z.object({
  name: z.string(),
  arguments: z.string().nullish(),
  file: z.string().nullish(),
});

export function skillToolSchema(readsFiles: boolean): ToolSchema {
  const text = (description: string): object => ({ type: "string", description });
  return {
    name: SKILL_TOOL,
    description: "Loads the instructions of a listed definition, or runs it and gives its answer.",
    inputSchema: {
      type: "object",
      properties: {
        name: { type: "string" },
        arguments: text("Its arguments, or the task for it"),
        ...(readsFiles && { file: text("A file of a loaded skill, to read") }),
      },
      required: ["name"],
    },
  };
}
