import type { Family } from "@windrow/messages";
import type { Counter } from "@windrow/tokens";
import { isRecord } from "../json.js";
import { sum } from "../numbers.js";

/** The prompt that Anthropic adds when there are tools, on the model where it is longest. */
const ANTHROPIC_TOOL_PROMPT = 675;
const FRAMING = { tool: 7, properties: 3, property: 3, enum: -3, item: 3, end: 12 };

function listOf(tools: unknown): unknown[] {
  if (Array.isArray(tools)) return tools;
  if (!isRecord(tools)) return [];
  // Bedrock's `toolConfig` holds a list, and the AI SDK's set has a tool under each name.
  return Array.isArray(tools.tools) ? tools.tools : Object.entries(tools);
}

/** Who keeps this tool's definition out of the window until a search loads it, if anyone. */
function deferredBy(tool: unknown): "anthropic" | "openai" | undefined {
  const definition: unknown = Array.isArray(tool) ? tool[1] : tool;
  if (!isRecord(definition)) return undefined;
  if (definition.defer_loading) return "input_schema" in definition ? "anthropic" : "openai";
  const { providerOptions: options } = definition;
  return (["anthropic", "openai"] as const).find(
    (name) => isRecord(options) && isRecord(options[name]) && options[name].deferLoading,
  );
}

function nameOf(tool: unknown): unknown {
  return Array.isArray(tool) ? tool[0] : isRecord(tool) && tool.name;
}

function definitionTokens(tool: unknown, family: Family | undefined, count: Counter): number {
  const deferral = deferredBy(tool);
  if (deferral === "anthropic") return 0;
  if (!isRecord(tool)) return FRAMING.tool + count(JSON.stringify(tool));
  // OpenAI shows a deferred tool's name and description, and of a namespace only its own.
  const heading = (): number => FRAMING.tool + count(label(tool.name, tool.description));
  if (deferral) return heading();
  if (tool.type === "namespace" && Array.isArray(tool.tools)) {
    const shown = tool.tools.filter((inner) => !deferredBy(inner));
    return heading() + sum(shown, (inner) => FRAMING.tool + count(JSON.stringify(inner)));
  }
  return isRecord(tool.function) && family !== "anthropic"
    ? FRAMING.tool + chatFunctionTokens(tool.function, count)
    : FRAMING.tool + count(JSON.stringify(tool));
}

/** What the tool definitions add to a request. They may be in any API's spelling. */
export function toolTokens(tools: unknown, family: Family | undefined, count: Counter): number {
  const list = listOf(tools);
  if (list.length === 0) return 0;
  const hiddenPrompt = family === "anthropic" ? ANTHROPIC_TOOL_PROMPT : 0;
  return sum(list, (tool) => definitionTokens(tool, family, count)) + FRAMING.end + hiddenPrompt;
}

/** Anthropic puts a deferred tool's definition where a message refers to it. */
export function loadedToolTokens(tools: unknown, names: readonly string[], count: Counter): number {
  const wanted = new Set<unknown>(names);
  const loaded = listOf(tools).filter(
    (tool) => wanted.has(nameOf(tool)) && deferredBy(tool) === "anthropic",
  );
  return sum(loaded, (tool) => FRAMING.tool + count(JSON.stringify(tool)));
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
