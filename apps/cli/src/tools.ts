import type { Api } from "./apis.js";

type Fields = Record<string, unknown>;

interface Tool {
  name: string;
  description: unknown;
  schema: unknown;
}

/** A list or, in the AI SDK, an object keyed by name. */
type Tools = unknown[] | Record<string, object>;

const asFunctions = (tools: Tool[]): Tools =>
  tools.map(({ schema, ...tool }) => ({
    type: "function",
    function: { ...tool, parameters: schema },
  }));

const SPELLINGS: Record<Api, (tools: Tool[]) => Tools> = {
  "openai-chat": asFunctions,
  ollama: asFunctions,
  bedrock: (tools) =>
    tools.map(({ schema, name, description }) => ({
      // Bedrock refuses an empty description.
      toolSpec: { name, description: description || undefined, inputSchema: { json: schema } },
    })),
  // This API is strict by default, and then refuses most schemas.
  "openai-responses": (tools) =>
    tools.map(({ schema, ...tool }) => ({
      type: "function",
      ...tool,
      parameters: schema,
      strict: false,
    })),
  anthropic: (tools) => tools.map(({ schema, ...tool }) => ({ ...tool, input_schema: schema })),
  gemini: (tools) => [
    {
      functionDeclarations: tools.map(({ schema, ...tool }) => ({
        ...tool,
        parametersJsonSchema: schema,
      })),
    },
  ],
  "ai-sdk": (tools) =>
    Object.fromEntries(
      tools.map(({ name, description, schema }) => [name, { description, inputSchema: schema }]),
    ),
};

/** Function tools in another API's spelling. A provider's own tools have none, and are `lost`. */
export function convertTools(
  definitions: unknown[],
  to: Api,
): { tools: Tools | undefined; lost: string[] } {
  const tools: Tool[] = [];
  const lost: string[] = [];
  for (const definition of definitions.flatMap(unwrap)) {
    const { type = "function", name, description, parameters, input_schema } = definition;
    const schema = input_schema ?? definition.inputSchema ?? definition.parametersJsonSchema;
    if (typeof name === "string" && (type === "function" || schema)) {
      const spare = parameters ? lowerTypes(parameters) : { type: "object", properties: {} };
      tools.push({ name, description, schema: schema ?? spare });
    } else {
      const label = name ?? definition.type ?? Object.keys(definition)[0];
      lost.push(typeof label === "string" ? label : "unnamed");
    }
  }
  return { tools: tools.length > 0 ? SPELLINGS[to](tools) : undefined, lost };
}

function unwrap(definition: unknown): Fields[] {
  const {
    function: inner,
    toolSpec,
    functionDeclarations,
    function_declarations,
    ...rest
  } = Object(definition) as Fields;
  if (inner) return [Object(inner) as Fields];
  // A place in the list up to which Bedrock caches, and no tool.
  if (rest.cachePoint) return [];
  if (toolSpec) {
    const { inputSchema, ...tool } = Object(toolSpec) as Fields;
    return [{ ...tool, inputSchema: (Object(inputSchema) as Fields).json }];
  }
  const declared = functionDeclarations ?? function_declarations;
  if (!Array.isArray(declared)) return [rest];
  const builtIn = Object.keys(rest).map((type) => ({ type }));
  return [...declared.map((tool) => Object(tool) as Fields), ...builtIn];
}

/** Gemini's own schemas spell types in capitals, which JSON Schema does not allow. */
function lowerTypes(schema: unknown): unknown {
  return JSON.parse(JSON.stringify(schema), (key, value: unknown) =>
    key === "type" &&
    typeof value === "string" &&
    /^(OBJECT|ARRAY|STRING|NUMBER|INTEGER|BOOLEAN|NULL)$/.test(value)
      ? value.toLowerCase()
      : value,
  );
}
