import type { Family } from "@windrow/messages";
import type { Counter } from "@windrow/tokens";
import { isRecord } from "../json.js";
import { sum } from "../numbers.js";

/** The prompt that Anthropic adds when there are tools, on the model where it is longest. */
const ANTHROPIC_TOOL_PROMPT = 675;
const FRAMING = { tool: 7, properties: 3, property: 3, enum: -3, item: 3, end: 12 };

/** What the tool definitions add to a request. They may be in any API's spelling. */
export function toolTokens(tools: unknown, family: Family | undefined, count: Counter): number {
  const list: unknown[] = Array.isArray(tools) ? tools : tools ? Object.entries(tools) : [];
  if (list.length === 0) return 0;
  const definitions = sum(list, (tool) =>
    isRecord(tool) && isRecord(tool.function) && family !== "anthropic"
      ? chatFunctionTokens(tool.function, count)
      : count(JSON.stringify(tool)),
  );
  const hiddenPrompt = family === "anthropic" ? ANTHROPIC_TOOL_PROMPT : 0;
  return definitions + list.length * FRAMING.tool + FRAMING.end + hiddenPrompt;
}

/** OpenAI's published formula. What it leaves out, such as nested schemas, is counted as JSON. */
function chatFunctionTokens(tool: Record<string, unknown>, count: Counter): number {
  const { properties, type, required, ...rest } = isRecord(tool.parameters) ? tool.parameters : {};
  const entries = Object.entries(isRecord(properties) ? properties : {});
  return (
    count(label(tool.name, tool.description)) +
    (entries.length > 0 ? FRAMING.properties : 0) +
    sum(entries, ([key, schema]) => propertyTokens(key, schema, count)) +
    jsonTokens(rest, count)
  );
}

function propertyTokens(key: string, schema: unknown, count: Counter): number {
  const { type, description, enum: items, ...rest } = isRecord(schema) ? schema : {};
  const choices = Array.isArray(items)
    ? FRAMING.enum + sum(items, (item) => FRAMING.item + count(String(item)))
    : 0;
  return (
    FRAMING.property + count(label(key, type, description)) + choices + jsonTokens(rest, count)
  );
}

function label(...fields: unknown[]): string {
  return fields.join(":").replace(/\.$/, "");
}

function jsonTokens(fields: Record<string, unknown>, count: Counter): number {
  return Object.keys(fields).length > 0 ? count(JSON.stringify(fields)) : 0;
}
