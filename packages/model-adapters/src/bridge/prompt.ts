// The `aiSdk` format writes what a user gives the SDK. A provider takes a stricter form of it:
// content always as a list, and media spelt as its version of the specification has it.
import { aiSdk } from "@windrow/messages";
import { withSystem } from "../adapters/history.js";
import { isRecord, merge } from "../json.js";
import type { ModelRequest } from "../model.js";

type Fields = Record<string, unknown>;
type Version = "v2" | "v3" | "v4";

const CACHE_MARK = { providerOptions: { anthropic: { cacheControl: { type: "ephemeral" } } } };
const MEDIA = /^(?:image|file|media)(?:-data|-url)?$/;

export function writePrompt(
  { system, messages }: ModelRequest,
  version: Version,
  isClaude: boolean,
): Fields[] {
  const prompt = (aiSdk.write(withSystem(system, messages)) as unknown as Fields[]).map(
    (message) => {
      const { role, content } = message;
      if (role === "system") return message;
      const parts =
        typeof content === "string" ? [{ type: "text", text: content }] : (content as Fields[]);
      return { ...message, content: parts.map((part) => writePart(part, version)) };
    },
  );
  if (!isClaude) return prompt;
  const marked = [prompt.findLastIndex(({ role }) => role === "system"), prompt.length - 1];
  return prompt.map((message, index) =>
    marked.includes(index) ? merge(CACHE_MARK, message) : message,
  );
}

function writePart(part: Fields, version: Version): Fields {
  if (MEDIA.test(String(part.type))) return writeFile(part, version);
  const { output } = part;
  if (!isRecord(output) || output.type !== "content") return part;
  const value = (output.value as Fields[]).map((item) =>
    MEDIA.test(String(item.type)) ? writeAttachment(item, version) : item,
  );
  return { ...part, output: { ...output, value } };
}

function writeFile({ type, image, url, data, ...rest }: Fields, version: Version): Fields {
  const source = image ?? url ?? data;
  const mediaType =
    rest.mediaType ?? (String(type).startsWith("image") ? "image/*" : "application/pdf");
  return { ...rest, type: "file", mediaType, data: writeData(source, version) };
}

function writeData(source: unknown, version: Version): unknown {
  if (isRecord(source) && "type" in source) return source;
  // Base64 has no colon, and a data URL is not a link.
  const text = typeof source === "string" ? source.replace(/^data:[^,]*;base64,/, "") : undefined;
  const value = text?.slice(0, 40).includes(":") ? new URL(text) : (text ?? source);
  if (version !== "v4") return value;
  return value instanceof URL ? { type: "url", url: value } : { type: "data", data: value };
}

/** Media in a tool's result has another spelling in each version, and an unknown one is dropped. */
function writeAttachment(item: Fields, version: Version): Fields {
  const file = writeFile(item, "v4");
  if (version === "v4") return file;
  const { data, ...rest } = file;
  const source = data as { data?: unknown; url?: URL | string };
  const url = source.url?.toString();
  if (version === "v2") {
    return url ? { type: "text", text: url } : { ...rest, type: "media", data: source.data };
  }
  const kind = String(rest.mediaType).startsWith("image") ? "image" : "file";
  return url
    ? { ...rest, type: `${kind}-url`, url }
    : { ...rest, type: `${kind}-data`, data: source.data };
}
