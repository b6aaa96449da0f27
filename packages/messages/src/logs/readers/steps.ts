import type { Fields } from "../reading.js";

/** In the AI SDK and what is built on it, one message holds several replies of the model's. */
export function splitSteps<Part extends Fields>(parts: Part[]): Part[][] {
  const steps: Part[][] = [[]];
  for (const part of parts) {
    if (part.type === "step-start") steps.push([]);
    else steps.at(-1)?.push(part);
  }
  return steps;
}
