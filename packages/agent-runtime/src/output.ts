// Typed answers: what the model is told, and how its text becomes data.
import type { ModelRequest } from "@windrow/model-adapters";
import * as z from "zod";
import type { EventBody, JsonSchema, Outcome, State } from "./log/events.js";
import { checkerFor } from "./schemas.js";

/** How often an answer that does not fit its schema goes back to the model. */
const RETRIES = 2;

type Reading = { json: unknown; value: unknown; fault?: never } | { fault: string };

/** In tags, so that a recap does not take it for the user's words. */
export function askForOutput(schema: JsonSchema, fault?: string): string {
  const request = `In this turn only, give your final answer as JSON alone, with no other text. It must fit this JSON Schema:\n${JSON.stringify(schema)}`;
  const text = fault ? `Your answer could not be used. ${fault}\n${request}` : request;
  return `<harness>${text.replaceAll("</harness", "<\\/harness")}</harness>`;
}

/** A second try may call no tool, which lets a local server enforce the schema too. */
export function outputRequest({ output }: State): Pick<ModelRequest, "output" | "toolChoice"> {
  if (output?.schema.type !== "object") return {};
  return { output: { schema: output.schema }, ...(output.retries > 0 && { toolChoice: "none" }) };
}

/** The event that ends a turn, or that sends its answer back. */
export async function endOrRetry(
  ending: Outcome,
  output: State["output"],
  checker: z.core.$ZodType | undefined,
): Promise<EventBody> {
  if (!output || ending.reason !== "stop") return { type: "end", ...ending };
  const reading = await readOutput(ending.text, checker ?? checkerFor(output.schema));
  if (reading.fault === undefined) return { type: "end", ...ending, output: reading.json };
  return output.retries < RETRIES
    ? { type: "retry", note: askForOutput(output.schema, reading.fault) }
    : { type: "end", ...invalidOutput(ending.text, reading.fault) };
}

/** A model with no structured output often puts its JSON in a fence, with words around it. */
async function readOutput(text: string, checker: z.core.$ZodType): Promise<Reading> {
  const [start, end] = [text.indexOf("```"), text.lastIndexOf("```")];
  const fenced = text.slice(start + 3, end).replace(/^json/i, "");
  for (const candidate of start < end ? [text, fenced] : [text]) {
    let json: unknown;
    try {
      json = JSON.parse(candidate);
    } catch {
      continue;
    }
    const { data: value, error } = await z.safeParseAsync(checker, json);
    return error
      ? { fault: `It does not fit the schema:\n${z.prettifyError(error)}` }
      : { json, value };
  }
  return { fault: "It is not JSON." };
}

function invalidOutput(text: string, fault: string): Outcome {
  const message = `The model's answer could not be used. ${fault}`;
  return { reason: "failed", text, failure: { code: "invalid_output", message, retryable: false } };
}

/** The log holds plain JSON. This applies the caller's defaults and transforms to it. */
export async function typed(outcome: Outcome, checker?: z.core.$ZodType): Promise<Outcome> {
  if (!checker || outcome.reason !== "stop") return outcome;
  const reading = await readOutput(outcome.text, checker);
  if (reading.fault !== undefined) return invalidOutput(outcome.text, reading.fault);
  return { ...outcome, output: reading.value };
}
