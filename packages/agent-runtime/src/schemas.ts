import * as z from "zod";
import { AgentError } from "./errors.js";
import type { JsonSchema } from "./log/events.js";

/** A zod 4 schema or a JSON Schema. */
export type Schema = z.core.$ZodType | JsonSchema;

export const mediaPart = z
  .object({
    type: z.literal("media"),
    mediaType: z.string(),
    data: z.string("must be base64 text, such as buffer.toString('base64')").optional(),
    url: z.string("must be a string").optional(),
    filename: z.string().optional(),
    native: z.unknown().optional(),
  })
  .refine(({ data, url, native }) => data || url || native, "must have data or a url");

const isZod = (schema: Schema): schema is z.core.$ZodType => "_zod" in schema;

/** What to send to the model, and what to check its answer with. */
export function readSchema(
  schema: Schema,
  subject: string,
): { json: JsonSchema; checker: z.core.$ZodType } {
  const isObject = typeof schema === "object" && schema !== null && !Array.isArray(schema);
  const isForeign = isObject && !isZod(schema) && ("~standard" in schema || "_def" in schema);
  if (!isObject || (isForeign && schema.type !== "object")) {
    throw new AgentError("invalid_input", `${subject}: must be a zod 4 schema or a JSON Schema`);
  }
  const { $schema, ...json }: JsonSchema = isZod(schema)
    ? z.toJSONSchema(schema, { io: "input", unrepresentable: "any" })
    : schema;
  return { json, checker: isZod(schema) ? schema : checkerFor(schema) };
}

export function checkerFor(schema: JsonSchema): z.core.$ZodType {
  try {
    return z.fromJSONSchema(schema, { registry: z.registry() });
  } catch {
    // zod lacks a few keywords, such as `if`. With one of those, the app checks the value itself.
    return schema.type === "object" ? z.looseObject({}) : z.unknown();
  }
}
