import { parseDefinition } from "@windrow/definitions";
import matter from "gray-matter";
import { parse } from "yaml";

export const FIELDS = ["name", "description", "argumentHint", "allowedTools", "paths"] as const;
export type Fields = Partial<Record<(typeof FIELDS)[number], unknown>>;

/** Throws where it rejects the file. */
export type Reader = (path: string, text: string) => Fields;

type Header = Record<string, unknown>;

// Any options turn off gray-matter's cache, which would answer every pass but the first.
const grayMatter = (text: string): Header => matter(text, {}).data;

function yaml(text: string): Header {
  const header = /^\uFEFF?---\n([^]*?)^---\s*$/m.exec(text.replaceAll("\r\n", "\n"))?.[1] ?? "";
  return (parse(header, { logLevel: "error" }) ?? {}) as Header;
}

/** The peers get the glue that a careful user would write: key names, trimming and list splitting. */
function withGlue(read: (text: string) => Header): Reader {
  return (_, text) => {
    const header = read(text);
    return {
      name: toText(header.name),
      description: toText(header.description),
      argumentHint: toText(header["argument-hint"]),
      allowedTools: toList(header["allowed-tools"] ?? header.tools, /(?:\([^()]*\)|[^\s,(])+/g),
      paths: toList(header.paths ?? header.globs ?? header.applyTo, /(?:\{[^{}]*\}|[^,{])+/g),
    };
  };
}

function toText(value: unknown): unknown {
  if (Array.isArray(value)) return `[${value.join(", ")}]`;
  return typeof value === "string" ? value.trim() : value;
}

function toList(value: unknown, item: RegExp): unknown {
  if (typeof value === "string") return value.match(item)?.map((text) => text.trim());
  if (!value || Array.isArray(value)) return value;
  return Object.entries(value).flatMap(([name, isOn]) => (isOn === true ? name : []));
}

export const READERS: Record<string, Reader> = {
  windrow: (path, text) => parseDefinition(path, text).frontmatter,
  "gray-matter": withGlue(grayMatter),
  yaml: withGlue(yaml),
};
