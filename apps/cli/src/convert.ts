import {
  aiSdk,
  anthropic,
  bedrock,
  gemini,
  ollama,
  openaiChat,
  openaiResponses,
  repairSequence,
  writeRequest,
} from "@windrow/messages";
import type { Format, Message, Part, Problem } from "@windrow/messages";
import type { Api } from "./apis.js";
import { protectCalls, protectValue, restore } from "./long-integers.js";
import { formatNumber } from "./numbers.js";
import { findTexts, type Request } from "./request.js";
import { convertTools } from "./tools.js";

const FORMATS: Record<Api, Format<unknown>> = {
  "openai-chat": openaiChat,
  "openai-responses": openaiResponses,
  anthropic,
  gemini,
  "ai-sdk": aiSdk,
  bedrock,
  ollama,
};

/** The same request in another API, with a warning for all that it cannot carry. */
export function convert(source: Request, to: Api): { request: Request; repairs: Problem[] } {
  const format = FORMATS[to];
  if (format.name === source.format.name) return { request: source, repairs: [] };

  // Repaired first, while the source's own rules say which result belongs to which call.
  const repaired = repairSequence(source.format, source.messages.map(protectValue));
  const turns = repaired.messages.map((message) => protectCalls(source.format.read(message)));
  const written = restore(writeRequest(format, [...systemMessages(source.system), ...turns]));
  const messages = (written.messages ?? written.input ?? written.contents) as unknown[];
  const system = written.system ?? written.systemInstruction;
  const { tools, lost: lostTools } = convertTools(source.tools ?? [], to);

  const losses = [
    lostParts(
      turns,
      messages.map((message) => format.read(message)),
    ),
    lostTools.map((name) => `the tool ${name}`),
  ].flat();
  const fields = otherFields(source);
  const warnings = [
    ...source.warnings,
    ...(losses.length > 0 ? [`Left out what ${to} cannot carry: ${losses.join(", ")}.`] : []),
    ...(fields.length > 0
      ? [`Left out fields that are not converted to ${to}: ${fields.join(", ")}.`]
      : []),
  ];

  const isBody = Boolean(source.body ?? system ?? tools);
  const request = {
    format,
    messages,
    system,
    warnings,
    ...(tools && { tools: Array.isArray(tools) ? tools : namedTools(tools) }),
    ...(isBody && { body: { ...written, ...toolFields(tools, to) } }),
  };
  return { request, repairs: repaired.problems };
}

function toolFields(tools: unknown, to: Api): object {
  return tools && to === "bedrock" ? { toolConfig: { tools } } : { tools };
}

function namedTools(tools: Record<string, object>): unknown[] {
  return Object.entries(tools).map(([name, tool]) => ({ name, ...tool }));
}

function systemMessages(system: unknown): Message[] {
  const parts = findTexts(system).map((text) => ({ type: "text" as const, text }));
  return parts.length > 0 ? [{ role: "system", parts }] : [];
}

/** Found by counting both sides, so that the formats alone know what each API takes. */
function lostParts(before: Message[], after: Message[]): string[] {
  const [had, has] = [census(before), census(after)];
  return [...had].flatMap(([label, count]) => {
    const lost = count - (has.get(label) ?? 0);
    return lost > 0 ? `${label} (${formatNumber(lost)})` : [];
  });
}

const LABELS: Partial<Record<Part["type"], string>> = {
  reasoning: "reasoning",
  media: "attachments",
  approval: "approvals",
  opaque: "parts of the provider's own",
  "tool-call": "tool calls",
};

function census(messages: Message[]): Map<string, number> {
  const counts = new Map<string, number>();
  const parts = messages
    .flatMap(({ parts }) => parts)
    .flatMap((part): Part[] => (part.type === "tool-result" ? (part.attachments ?? []) : [part]));
  for (const { type } of parts) {
    const label = LABELS[type];
    if (label) counts.set(label, (counts.get(label) ?? 0) + 1);
  }
  return counts;
}

/** A model's name and its settings mean nothing, or something else, to another provider. */
function otherFields({ body = {}, messages, system }: Request): string[] {
  return Object.entries({ ...body, ...(Object(body.toolConfig) as object) })
    .filter(([, value]) => value !== messages && value !== system)
    .map(([key]) => key)
    .filter((key) => !/^(?:tools|functions|toolConfig)$/.test(key));
}
