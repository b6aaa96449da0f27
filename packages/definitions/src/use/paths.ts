import picomatch from "picomatch/posix.js";

/** With forward slashes, no `.` or `..` that can be resolved, and relative to `root` if inside it. */
export function normalizePath(path: string, root?: string): string {
  const slashed = path.replaceAll("\\", "/");
  const full = root && !isAbsolute(slashed) ? `${root.replaceAll("\\", "/")}/${slashed}` : slashed;
  const parts: string[] = [];
  for (const part of full.split("/")) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  const normal = (full.startsWith("/") ? "/" : "") + parts.join("/");
  const prefix = root && `${normalizePath(root)}/`;
  return prefix && normal.startsWith(prefix) ? normal.slice(prefix.length) : normal;
}

export const isAbsolute = (path: string): boolean => /^([/~]|[a-z]:\/)/i.test(path);

/** A glob becomes a regular expression, whose worst case grows by a power with each wildcard. */
export function isTooComplex(glob: string): boolean {
  if (glob.length > 1024) return true;
  const stars = (text: string): number => text.match(/\*+/g)?.length ?? 0;
  const worstCase = glob.replace(/\{[^{}]*\}/g, (choices) =>
    "*_".repeat(Math.max(...choices.split(",").map(stars))),
  );
  return stars(worstCase) > 8 || worstCase.split("/").some((name) => stars(name) > 4);
}

/**
 * As in .gitignore: a glob with no slash matches at any depth, and a folder covers its contents.
 * Undefined where the glob is too complex to try. For a deny rule, `widely` ignores letter case, as
 * some file systems do, and takes `secrets/*` to reach into subfolders.
 */
export function matchesGlob(glob: string, path: string, widely = false): boolean | undefined {
  if (isTooComplex(glob)) return undefined;
  const trimmed = glob.replace(/\/$/, "");
  const anchored = trimmed.includes("/") ? trimmed.replace(/^\.?\//, "") : `**/${trimmed}`;
  if (!trimmed || !anchored) return false;
  // Parentheses are folder names, as in `app/(auth)/`, except in `@(a|b)` and `!(a)`.
  const literal = /[@!?+]\(/.test(anchored) ? anchored : anchored.replace(/(?<!\\)[()|]/g, "\\$&");
  const globs = literal.endsWith(widely ? "**" : "*") ? [literal] : [literal, `${literal}/**`];
  return picomatch(globs, { dot: true, nonegate: true, nocase: widely })(path.replace(/^\//, ""));
}

/** Whether a definition's `paths` cover a file. No paths cover every file; `!glob` excludes. */
export function matchesPaths(
  paths: readonly string[] | undefined,
  file: string,
  { root }: { root?: string | undefined } = {},
): boolean {
  const path = normalizePath(file, root);
  const included = paths?.filter((glob) => !glob.startsWith("!")) ?? [];
  return (
    (included.length === 0 || included.some((glob) => matchesGlob(glob, path))) &&
    !paths?.some((glob) => glob.startsWith("!") && (matchesGlob(glob.slice(1), path) ?? true))
  );
}
