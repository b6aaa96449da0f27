import * as z from "zod";
import { aiSdk } from "../../index.js";
import { fieldsOf, listFields, pick, stringOf } from "../reading.js";
import type { Fields, LogReader, Reading } from "../reading.js";
import { splitSteps } from "./steps.js";

const message = z.looseObject({
  role: z.enum(["system", "user", "assistant", "data"]),
  parts: z.array(z.looseObject({ type: z.string() })).nullish(),
});

/** The AI SDK's `UIMessage`, which `useChat` keeps, as the `ModelMessage`s that it stands for. */
export const aiSdkUi: LogReader = {
  lists: ["messages"],
  matches(records) {
    const parts = records.flatMap(({ parts }) => listFields(parts));
    // With text alone, only its id tells one of these from a message of Windrow's.
    const hasIds = records.every(({ id, role }) => id && role);
    return (
      records.some(({ role, toolInvocations }) => role && toolInvocations) ||
      parts.some((part) => isTool(part) || part.type === "step-start" || part.toolInvocation) ||
      (hasIds && parts.length > 0 && parts.every(isPlain))
    );
  },

  read(entries, reading) {
    const messages: Fields[] = [];
    for (const entry of entries) {
      const record = reading.parse(message, entry);
      const { role } = record;
      const parts = upgrade(record);
      const written =
        role === "assistant"
          ? splitSteps(parts).flatMap((step) => writeStep(step, reading))
          : role === "system"
            ? [{ role, content: parts.map(({ text }) => stringOf(text)).join("") }]
            : [{ role, content: parts.flatMap((part) => writePart(part, reading)) }];
      for (const each of written) {
        if (role === "data" || (each.content as { length: number }).length === 0) continue;
        reading.read(aiSdk, each, entry);
        messages.push(each);
      }
    }
    return { format: aiSdk, messages };
  },
};

function isTool({ type, toolCallId, state }: Fields): boolean {
  return /^(?:tool-|dynamic-tool$)/.test(stringOf(type)) && Boolean(toolCallId && state);
}

function isPlain({ type, text, reasoning }: Fields): boolean {
  return /^(?:text|reasoning)$/.test(stringOf(type))
    ? typeof (text ?? reasoning) === "string"
    : /^(?:file$|source|data-)/.test(stringOf(type));
}

/** A message's parts, with those of version 4 of the SDK spelled as today's. */
function upgrade({ parts, content, toolInvocations, experimental_attachments }: Fields): Fields[] {
  const calls = listFields(toolInvocations).map((toolInvocation) => ({ toolInvocation }));
  const own = parts ?? [...calls, { type: "step-start" }, { type: "text", text: content ?? "" }];
  const files = listFields(experimental_attachments).map(({ url, contentType, name }) => ({
    type: "file",
    url,
    mediaType: contentType ?? "application/octet-stream",
    filename: name,
  }));
  return [...listFields(own), ...files].map((part: Fields) => {
    if (part.type === "reasoning") return { text: part.reasoning, ...part };
    if (part.type === "file") return { url: part.data, mediaType: part.mimeType, ...part };
    if (!part.toolInvocation) return part;
    const { toolName, toolCallId, args, state, result } = fieldsOf(part.toolInvocation);
    const outcome = state === "result" ? "output-available" : "input-available";
    return {
      type: "dynamic-tool",
      toolName,
      toolCallId,
      input: args,
      state: outcome,
      output: result,
    };
  });
}

/** One reply of the model's, and the results of its calls. */
function writeStep(parts: Fields[], reading: Reading): Fields[] {
  const reply: Fields[] = [];
  const answers: Fields[] = [];
  for (const part of parts) {
    if (!isTool(part)) {
      reply.push(...writePart(part, reading));
    } else if (part.state !== "input-streaming") {
      const { toolCallId, providerExecuted } = part;
      const approval = fieldsOf(part.approval);
      const { id: approvalId, approved } = approval;
      const toolName = part.type === "dynamic-tool" ? part.toolName : stringOf(part.type).slice(5);
      const call = { toolCallId, toolName, ...withOptions(part.callProviderMetadata) };
      const input = part.input ?? part.rawInput ?? {};
      const output = writeOutput(part);

      reply.push({ type: "tool-call", ...call, input, ...pick(part, ["providerExecuted"]) });
      if (approvalId) reply.push({ type: "tool-approval-request", approvalId, toolCallId });
      if (approved != null) {
        const answer = {
          approved,
          ...pick(approval, ["reason"]),
          ...pick(part, ["providerExecuted"]),
        };
        answers.push({ type: "tool-approval-response", approvalId, ...answer });
      }
      if (output)
        (providerExecuted ? reply : answers).push({ type: "tool-result", ...call, output });
    }
  }
  return [
    { role: "assistant", content: reply },
    { role: "tool", content: answers },
  ];
}

function writeOutput({ state, output = null, errorText, approval }: Fields): Fields | undefined {
  if (state === "output-available") {
    return { type: typeof output === "string" ? "text" : "json", value: output };
  }
  if (state === "output-error") return { type: "error-text", value: stringOf(errorText) };
  const isDenied = state === "output-denied" || fieldsOf(approval).approved === false;
  return isDenied
    ? { type: "execution-denied", ...pick(fieldsOf(approval), ["reason"]) }
    : undefined;
}

function writePart(part: Fields, reading: Reading): Fields[] {
  const { type, text, url } = part;
  const options = withOptions(part.providerMetadata);
  if (type === "text" && text === "") return [];
  if (type === "text" || type === "reasoning") return [{ type, text, ...options }];
  if (type === "file")
    return [{ type, ...pick(part, ["mediaType", "filename"]), data: url, ...options }];
  // Sources and an application's own data are shown to the user, and not sent to the model.
  if (!/^(?:source|data-|step-start$)/.test(stringOf(type))) reading.unknown("part", type);
  return [];
}

function withOptions(providerOptions: unknown): Fields {
  return providerOptions == null ? {} : { providerOptions };
}
