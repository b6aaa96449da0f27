import { parse, TomlError } from "smol-toml";
import { DefinitionError } from "../errors.js";
import type { Entry } from "./entries.js";

/** A Gemini CLI command: `prompt` is the body, and the other keys are its header. */
export function readToml(text: string, path: string): { entries: Entry[]; body: string } {
  const { prompt, ...header } = parseTable(text, path);
  if (typeof prompt !== "string") {
    const reason = 'a TOML command needs a "prompt" key that holds its text';
    throw new DefinitionError("missing_prompt", reason, path);
  }
  const keys = text.split("\n").map((line) => /^([\w-]+) *=/.exec(line)?.[1]);
  const lines = new Map(keys.map((key, index) => [key, index + 1] as const).reverse());
  const entries = Object.entries(header).map(([key, value]) => {
    return { key, value, line: lines.get(key) ?? 1, raw: "", recovered: false };
  });
  return { entries, body: prompt };
}

function parseTable(text: string, path: string): Record<string, unknown> {
  try {
    return parse(text, { maxDepth: 32 });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const [reason = ""] = error.message.split("\n", 1);
    throw new DefinitionError("invalid_toml", reason, path, error.line);
  }
}
