// Takes a result out of what clients wrap it in, however many layers there are.
import type { Part } from "@windrow/messages";
import { isRecord, parseContainer, type JsonContainer } from "../json.js";
import { opaqueText, wholeOutput } from "../opaque.js";
import { resultMark } from "./user-text.js";

export interface Result {
  text: string;
  /** What `text` spells, if it is JSON. */
  data?: JsonContainer | undefined;
  /** Whether any layer flags an error. */
  isError?: boolean | undefined;
  exitCode?: number | undefined;
  isInterim?: boolean | undefined;
}

const MOST_LAYERS = 6;
const CONTENT_KEY = /^(?:content|result|output|value|text|response)$/;
const LABEL_KEY =
  /^(?:type|is_?error|structured_?content|tool_?name|_?meta|annotations|cache_control)$/i;
const STREAM_KEY = /^(?:stdout|output|stderr|error|aggregated_output)$/;
const EXIT_KEY = /^(?:exit_?code|exit_?status|return_?code)$/i;
/** How Python prints an MCP result, which clients often send as it is. */
const PYTHON_RESULT =
  /^(?:CallToolResult\(|meta=None |content=)?(?:meta=None, )?(?:content=)?\[TextContent\(type='text', text=(?=['"])/;
const PYTHON_TEXT = /text=(?:'([^'\\]*(?:\\.[^'\\]*)*)|"([^"\\]*(?:\\.[^"\\]*)*))/g;
const PYTHON_ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r" };
/** A Python dictionary's constants and simple strings, and the strings that are JSON already. */
const PYTHON_TOKEN =
  /"[^"\\]*(?:\\.[^"\\]*)*"?|'([^'\\]*(?:\\.[^'\\]*)*)'?|\b(?:True|False|None)\b/g;
const PYTHON_CONSTANTS: Record<string, string> = { True: "true", False: "false", None: "null" };

function unescapePython(text: string): string {
  return text.replace(/\\(?![xuU])(.)/g, (_, letter: string) => PYTHON_ESCAPES[letter] ?? letter);
}

function parseData(text: string): JsonContainer | undefined {
  if (!/^\[?\{'/.test(text)) return parseContainer(text);
  return parseContainer(
    text.replace(PYTHON_TOKEN, (token, quoted?: string) =>
      quoted === undefined
        ? (PYTHON_CONSTANTS[token] ?? token)
        : JSON.stringify(unescapePython(quoted)),
    ),
  );
}

function exitCodeIn(fields: Record<string, unknown>): number | undefined {
  const all = { ...(isRecord(fields.metadata) && fields.metadata), ...fields };
  const code = Object.entries(all).find(([key]) => EXIT_KEY.test(key))?.[1];
  return typeof code === "number" ? code : undefined;
}

/** What a program printed, where `fields` are its streams. */
function printed(fields: Record<string, unknown>): Result | undefined {
  const exitCode = exitCodeIn(fields);
  const streams = Object.entries(fields).filter(([key]) => STREAM_KEY.test(key));
  const hasOutput = typeof (fields.stdout ?? fields.output ?? fields.stderr) === "string";
  const isAllStreams = streams.length === Object.keys(fields).length;
  if (!hasOutput || (exitCode === undefined && !isAllStreams)) return undefined;
  const texts = streams.map(([, text]) =>
    typeof text === "string" ? text : text ? JSON.stringify(text) : "",
  );
  return { text: texts.filter(Boolean).join("\n"), exitCode, isError: Boolean(fields.error) };
}

function blockText(block: unknown): string | undefined {
  if (!isRecord(block) || typeof block.type !== "string") return undefined;
  if (block.type === "text" && typeof block.text === "string") return block.text;
  return /^(?:image|audio)$/.test(block.type) && "data" in block ? `[${block.type}]` : undefined;
}

function innerLayer({ text, data }: Result): Result | undefined {
  if (PYTHON_RESULT.test(text)) {
    const texts = [...text.matchAll(PYTHON_TEXT)].map(
      ([, single, double]) => single ?? double ?? "",
    );
    const isError = /\bis_?error=True\)?$/i.test(text.trimEnd().slice(-20));
    return { text: unescapePython(texts.join("\n")), isError };
  }
  if (Array.isArray(data)) {
    const texts = data.map(blockText);
    return texts.length > 0 && !texts.includes(undefined) ? { text: texts.join("\n") } : undefined;
  }
  if (!data) return undefined;
  const streams = printed(data);
  if (streams) return streams;
  const [key = "", other] = Object.keys(data).filter(
    (name) => !LABEL_KEY.test(name) && data[name] !== null,
  );
  if (other || !CONTENT_KEY.test(key)) return undefined;
  const value = data[key];
  if (typeof value !== "string" && typeof value !== "object") return undefined;
  const isError =
    data.isError === true || data.is_error === true || /^error/.test(String(data.type));
  return { text: typeof value === "string" ? value : JSON.stringify(value), isError };
}

/** All the text of a part that answers a call. A provider-run tool's result is opaque, so it is its JSON. */
export function resultText(part: Part): string {
  if (part.type === "opaque") return opaqueText(part);
  if (part.type === "text") return part.text;
  return "output" in part ? wholeOutput(part) : "";
}

export function unwrap(part: Part): Result {
  const whole = resultText(part);
  let result: Result = {
    text: (part.type === "text" ? resultMark(whole)?.rest : undefined) ?? whole,
    isError: "isError" in part && part.isError,
    isInterim: part.type === "tool-result" && part.interim,
  };
  for (let layer = 0; ; layer++) {
    result.data = parseData(result.text);
    const inner = layer < MOST_LAYERS && innerLayer(result);
    if (!inner) return result;
    const isError = result.isError || inner.isError;
    result = { ...result, ...inner, isError, exitCode: result.exitCode ?? inner.exitCode };
  }
}
