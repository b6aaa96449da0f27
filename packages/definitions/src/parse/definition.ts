import { DefinitionError } from "../errors.js";
import type { Diagnostic, Frontmatter, ParsedDefinition, Report } from "../types.js";
import { cleanText, findBlock, trimBody } from "./block.js";
import { type Entry, readEntries } from "./entries.js";
import { toFrontmatter } from "./fields.js";
import { locate } from "./location.js";
import { warnOfKeysInBody } from "./restrictions.js";
import { readToml } from "./toml.js";

const MAX_FALLBACK_DESCRIPTION = 1024;

/** What a file itself states, before any default is taken from its path or body. */
export interface Stated {
  frontmatter: Frontmatter;
  body: string;
  diagnostics: Diagnostic[];
  /** Undefined where there is no header. */
  entries: Entry[] | undefined;
}

export function readStated(path: string, raw: string): Stated {
  const diagnostics: Diagnostic[] = [];
  const report: Report = (severity, code, line, message) =>
    diagnostics.push({ severity, code, message, path, line });
  const text = cleanText(raw, path);
  const { entries, body } = /\.toml$/i.test(path)
    ? readToml(text, path)
    : readMarkdown(text, path, report);
  const frontmatter = toFrontmatter(entries ?? [], report);
  diagnostics.sort((a, b) => a.line - b.line);
  return { frontmatter, body: trimBody(body), diagnostics, entries };
}

function readMarkdown(
  text: string,
  path: string,
  report: Report,
): Pick<Stated, "entries" | "body"> {
  const block = findBlock(text, path, report);
  const body = block?.body ?? text;
  warnOfKeysInBody(body, block?.bodyLine ?? 1, report);
  return { entries: block && readEntries(block, report), body };
}

/** Reads a Markdown text that must have a header. `parseDefinition` also says what it repaired. */
export function parseFrontmatter(raw: string): { frontmatter: Frontmatter; body: string } {
  const { frontmatter, body, entries } = readStated("", raw);
  if (entries) return { frontmatter, body };
  throw new DefinitionError("no_frontmatter", "no frontmatter: expected a block between --- lines");
}

/** Reads any definition file. `path` is never opened: it tells the format and the default name. */
export function parseDefinition(path: string, text: string): ParsedDefinition {
  const { frontmatter, body, diagnostics, entries } = readStated(path, text);
  const { kind = kindByHeader(entries), dialect, name, namespace } = locate(path);
  frontmatter.name ||= dialect === "gemini" ? [...namespace, name].join(":") : name;
  if (dialect === "claude" && kind !== "rule") frontmatter.description ||= firstParagraph(body);
  return { frontmatter, body, diagnostics, kind, dialect };
}

// Only agents say `tools`, and there the list is a limit, which must hold wherever the file lies.
function kindByHeader(entries: Entry[] = []): "agent" | "command" {
  return entries.some(({ key }) => key.toLowerCase() === "tools") ? "agent" : "command";
}

function firstParagraph(body: string): string {
  const [paragraph = ""] = body.slice(0, MAX_FALLBACK_DESCRIPTION).split(/\n\s*\n/, 1);
  return paragraph.replace(/^#+ /, "").replace(/\s+/g, " ").trim().toWellFormed();
}
