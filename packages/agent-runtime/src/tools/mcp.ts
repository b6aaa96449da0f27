import type { MediaPart } from "@windrow/messages";
import * as z from "zod";
import { AgentError } from "../errors.js";
import { toolOutput, type Tool } from "./tool.js";

/** The part of the official SDK's `Client` that is used. */
export interface McpClient {
  listTools(params?: { cursor?: string }): Promise<unknown>;
  callTool(
    params: { name: string; arguments?: Record<string, unknown> },
    resultSchema?: undefined,
    options?: { signal?: AbortSignal },
  ): Promise<unknown>;
}

export interface McpOptions {
  /** Put before each name, such as `mcp__github__`. */
  prefix?: string | undefined;
  /** Takes a tool as repeatable where the server calls it read-only or idempotent. Default: false. */
  trustHints?: boolean | undefined;
  /** Other names that definition files use, by the server's name: `{ read_text_file: ["Read"] }`. */
  aliases?: Record<string, string | readonly string[]> | undefined;
}

const optional = z.string().optional();
const hint = z.boolean().optional();
const page = z.object({
  nextCursor: optional,
  tools: z.array(
    z.object({
      name: z.string(),
      description: optional,
      inputSchema: z.looseObject({}),
      annotations: z.object({ readOnlyHint: hint, idempotentHint: hint }).optional(),
    }),
  ),
});
const block = z.looseObject({ text: optional, data: optional, blob: optional, mimeType: optional });
const reply = z.object({
  content: z.array(block.extend({ resource: block.optional() })).default([]),
  structuredContent: z.unknown().optional(),
  isError: hint,
});

/** The tools of a connected MCP server, by name, for `createAgent`. */
export async function mcpTools(
  client: McpClient,
  { prefix = "", trustHints = false, aliases = {} }: McpOptions = {},
): Promise<Record<string, Tool>> {
  const tools = new Map<string, Tool<Record<string, unknown>>>();
  const names = new Set<string>();
  let cursor: string | undefined;
  do {
    const listed = page.parse(await client.listTools(cursor ? { cursor } : {}));
    for (const { name, description, inputSchema, annotations } of listed.tools) {
      names.add(name);
      // MCP allows names, such as `files.read`, that the providers refuse.
      const stem = (prefix + name).replace(/[^\w-]/g, "_").slice(0, 64);
      tools.set(tools.has(stem) ? `${stem.slice(0, 58)}_${tools.size}` : stem, {
        description,
        input: inputSchema,
        aliases: Object.hasOwn(aliases, name) ? [aliases[name] ?? []].flat() : undefined,
        repeatable: trustHints && (annotations?.readOnlyHint || annotations?.idempotentHint),
        run: async (input, { signal }) =>
          outputOf(await client.callTool({ name, arguments: input }, undefined, { signal })),
      });
    }
    cursor = listed.nextCursor;
  } while (cursor);
  // A misspelt name would leave a tool out of reach of the rules that deny it.
  const unknown = Object.keys(aliases).find((name) => !names.has(name));
  if (unknown !== undefined) {
    const fault = `the server has no such tool. It has: ${[...names].join(", ")}`;
    throw new AgentError("invalid_input", `options.aliases.${unknown}: ${fault}`);
  }
  return Object.fromEntries(tools);
}

function outputOf(result: unknown): object {
  const { content, structuredContent, isError } = reply.parse(result);
  const texts: string[] = [];
  const attachments: MediaPart[] = [];
  for (const item of content) {
    const { text, blob, data = blob, mimeType } = item.resource ?? item;
    if (data && mimeType) attachments.push({ type: "media", mediaType: mimeType, data });
    else texts.push(text ?? JSON.stringify(item));
  }
  if (texts.length === 0 && structuredContent) texts.push(JSON.stringify(structuredContent));
  return toolOutput({ text: texts.join("\n"), attachments, isError });
}
