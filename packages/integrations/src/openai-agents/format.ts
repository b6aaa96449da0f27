import type { AgentInputItem } from "@openai/agents";
import { checkPairing, type Format, type Message, type Part } from "@windrow/messages";
import { blocksOf, bodyOf, contentOf, mediaOf, withBlock } from "../core/blocks.js";
import { fieldsOf, parseFields, textOf, type Fields } from "../core/fields.js";

const NAME = "openai-agents";

function readBlock(block: Fields): Part {
  const { type, text } = block;
  if (typeof text === "string") return withBlock({ type: "text", text }, block);
  const [kind] = /image|file|audio|screenshot/.exec(String(type)) ?? [];
  if (!kind) return { type: "opaque", format: NAME, value: block };
  const source = block.image ?? block.file ?? block.audio ?? block.data;
  const { data, url, mediaType } = fieldsOf(source);
  const guess = { file: "application/*", audio: "audio/*" }[kind] ?? "image/*";
  return mediaOf(data ?? url ?? textOf(source), textOf(mediaType) ?? guess, block);
}

function readContent(content: string | Fields | Fields[]): Part[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return [content].flat().map(readBlock);
}

function readReasoning({ content, rawContent, providerData }: Item<"reasoning">): Part {
  const text = (rawContent ?? content).map((block) => block.text).join("\n");
  // Claude's signature comes through the SDK's adapter for AI SDK models.
  const claude = fieldsOf(providerData?.anthropic);
  const bound = textOf(claude.signature ?? claude.redactedData);
  const signature =
    bound ?? textOf(providerData?.encrypted_content ?? providerData?.encryptedContent);
  const issuer = bound ? "anthropic" : "openai";
  return { type: "reasoning", text, ...(signature && { signature, issuer }) };
}

type Item<Type> = Extract<AgentInputItem, { type: Type }>;

function call(id: string, name: string, input: string): Message {
  return { role: "assistant", parts: [{ type: "tool-call", id, name, input }] };
}

function result(id: string, content: string | Fields | Fields[], isError = false): Message {
  const body = { ...bodyOf(readContent(content)), ...(isError && { isError }) };
  return { role: "tool", parts: [{ type: "tool-result", id, ...body }] };
}

function read(item: AgentInputItem): Message {
  if ("role" in item) {
    const role = item.role === "user" || item.role === "assistant" ? item.role : "system";
    return { role, parts: readContent(item.content) };
  }
  switch (item.type) {
    case "reasoning":
      return { role: "assistant", parts: [readReasoning(item)] };
    case "function_call":
      return call(item.callId, item.name, item.arguments);
    case "function_call_result":
      return result(item.callId, item.output);
    case "shell_call":
      return call(item.callId, "shell", JSON.stringify(item.action));
    case "shell_call_output": {
      const text = item.output.flatMap(({ stdout, stderr }) => [stdout, stderr]).filter(Boolean);
      const failed = item.output.some(({ outcome }) => fieldsOf(outcome).exitCode !== 0);
      return result(item.callId, text.join("\n"), failed);
    }
    case "apply_patch_call":
      return call(item.callId, "apply_patch", JSON.stringify(item.operation));
    case "apply_patch_call_output":
      return result(item.callId, item.output ?? "", item.status === "failed");
    case "computer_call":
      return call(item.callId, "computer", JSON.stringify(item.actions ?? item.action ?? {}));
    case "computer_call_result":
      return result(item.callId, item.output);
    default: {
      // What the provider runs itself. An item that answers another shares an id with it.
      const { callId, call_id, id, providerData } = fieldsOf(item);
      const shared = textOf(callId ?? call_id ?? fieldsOf(providerData).approval_request_id ?? id);
      const part: Part = { type: "opaque", format: NAME, value: item };
      return { role: "assistant", parts: [shared ? { ...part, callId: shared } : part] };
    }
  }
}

/** Only what compaction makes itself: a recap, a bridge, or a stand-in for a missing result. */
function write(messages: readonly Message[]): AgentInputItem[] {
  const status = "completed";
  return messages.flatMap(({ role, parts }) =>
    parts.flatMap((part): AgentInputItem[] => {
      if (part.type === "tool-result") {
        const { id: callId, name = "tool", output } = part;
        return [{ type: "function_call_result", callId, name, status, output }];
      }
      if (part.type !== "text") return [];
      const { text } = part;
      if (role !== "assistant") return [{ type: "message", role: "user", content: text }];
      return [{ type: "message", role, status, content: [{ type: "output_text", text }] }];
    }),
  );
}

/** The fields of `item` that take its edited `part`. A computer's screenshot cannot become text. */
function changesTo(item: AgentInputItem, part: Part | undefined): Fields {
  if (part?.type === "tool-call") {
    const { commands, diff } = parseFields(part.input) ?? {};
    if (item.type === "function_call") return { arguments: part.input };
    if (item.type === "shell_call" && Array.isArray(commands)) {
      return { action: { ...item.action, commands: commands.map(String) } };
    }
    if (item.type === "apply_patch_call" && typeof diff === "string") {
      return { operation: { ...item.operation, diff } };
    }
  } else if (part?.type === "tool-result") {
    if (item.type === "apply_patch_call_output") return { output: part.output };
    if (item.type === "shell_call_output") {
      const worst = item.output.find(({ outcome }) => fieldsOf(outcome).exitCode !== 0);
      return { output: [{ ...(worst ?? item.output[0]), stdout: part.output, stderr: "" }] };
    }
    // An output that is one image or file has another spelling than those of a list.
    if (item.type === "function_call_result" && (Array.isArray(item.output) || !part.attachments)) {
      return { output: contentOf(part, "input_text") };
    }
  }
  return {};
}

function replace(item: AgentInputItem, { parts }: Message): AgentInputItem {
  if (!("role" in item)) return { ...item, ...changesTo(item, parts[0]) };
  const blocks = blocksOf(parts, item.role === "assistant" ? "output_text" : "input_text");
  const content = typeof item.content === "string" ? blocks[0]?.text : blocks;
  return { ...item, content } as AgentInputItem;
}

/** The Agents SDK's input items. */
export const agentItems: Format<AgentInputItem> = {
  name: NAME,
  results: "anywhere",
  read,
  write,
  replace,
  check: (items) => checkPairing(items.map(read)).filter(({ code }) => code !== "displaced-result"),
};
