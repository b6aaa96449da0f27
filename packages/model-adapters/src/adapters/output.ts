// `ModelRequest.output` in each provider's words.
import { isRecord } from "../json.js";
import type { ModelRequest } from "../model.js";

type Schema = Record<string, unknown>;

/** What every provider can enforce. Bounds and patterns are left to the caller's own check. */
const ENFORCED = ["type", "description", "required", "enum", "const", "$ref"];
const BEYOND_CLOSING = ["allOf", "prefixItems", "patternProperties", "nullable"];

interface Closed {
  schema: Schema;
  hasOptional: boolean;
}

/** The schema with each object closed to other keys. Undefined where that would rule out answers. */
function close(root: Schema): Closed | undefined {
  let [isClosable, hasOptional] = [true, false];
  const each = (byName: unknown): Schema =>
    Object.fromEntries(Object.entries(byName ?? {}).map(([name, inner]) => [name, visit(inner)]));

  function visit(given: unknown): Schema {
    const schema = isRecord(given) ? given : {};
    // OpenAI refuses any keyword beside a reference.
    if (schema.$ref && schema !== root) return { $ref: schema.$ref };
    const { type, properties, additionalProperties, required, items } = schema;
    const closed = Object.fromEntries(
      ENFORCED.filter((key) => key in schema).map((key) => [key, schema[key]]),
    );
    const choices = schema.anyOf ?? schema.oneOf;
    if (Array.isArray(choices)) closed.anyOf = choices.map(visit);
    else if (!(type || schema.$ref || schema.enum || "const" in schema)) isClosable = false;
    if (BEYOND_CLOSING.some((key) => key in schema)) isClosable = false;
    for (const key of ["$defs", "definitions"]) if (schema[key]) closed[key] = each(schema[key]);
    if ([type].flat().includes("array")) closed.items = visit(items);
    if ([type].flat().includes("object")) {
      if (!properties || additionalProperties || choices) isClosable = false;
      const names = Object.keys(properties ?? {});
      hasOptional ||= names.some((name) => ![required].flat().includes(name));
      Object.assign(closed, { properties: each(properties), additionalProperties: false });
    }
    return closed;
  }
  const schema = visit(root);
  return isClosable ? { schema, hasOptional } : undefined;
}

export function anthropicOutput({ output }: ModelRequest): object | undefined {
  const closed = output && close(output.schema);
  return closed && { format: { type: "json_schema", schema: closed.schema } };
}

/**
 * Most servers enforce a schema with a grammar, which leaves the model no way to call a tool. They
 * get the schema only where no call is wanted. OpenAI's hosted models take both.
 */
export function openaiOutput(
  { output, tools = [], toolChoice }: ModelRequest,
  modelId: string,
): { name: string; schema: Schema; strict: boolean } | undefined {
  const mayCall = tools.length > 0 && toolChoice !== "none";
  if (!output || (mayCall && !/(?:^|[/:])(?:gpt-\d|o\d)/.test(modelId))) return undefined;
  const closed = close(output.schema);
  // Strict mode has no optional properties.
  return closed && !closed.hasOptional
    ? { name: "answer", schema: closed.schema, strict: true }
    : { name: "answer", schema: output.schema, strict: false };
}
