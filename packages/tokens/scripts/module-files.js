import { readFileSync } from "node:fs";

/** A built module and all that it imports by a relative path. */
export function moduleFiles(href, found = new Set()) {
  if (!found.has(href)) {
    found.add(href);
    const source = readFileSync(new URL(href), "utf8");
    for (const [, path] of source.matchAll(/\b(?:from|import) ?["'](\.\.?\/[\w./-]+\.m?js)["']/g)) {
      moduleFiles(new URL(path, href).href, found);
    }
  }
  return [...found].map((file) => new URL(file));
}
