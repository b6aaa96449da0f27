import { existsSync, readFileSync } from "node:fs";

/** The stand-alone TypeScript examples of a Markdown file, each with its first line's number. */
export function examplesIn(path) {
  const text = existsSync(path) ? readFileSync(path, "utf8") : "";
  return [...text.matchAll(/^```ts\n(.*?)^```$/gms)].map((match) => ({
    code: match[1],
    line: text.slice(0, match.index).split("\n").length + 1,
  }));
}

/** The examples that the package in the working folder runs. apps/checks has the root's. */
export function examplesToTest() {
  return examplesIn(/apps.checks$/.test(process.cwd()) ? "../../README.md" : "README.md");
}
