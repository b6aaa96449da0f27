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

/** Whether repeating these choices can spell one text in many ways, as `+(a|b|ab)` can. */
function isAmbiguous(choices: string[]): boolean {
  if (choices.some((choice) => /[*?({]/.test(choice))) return true;
  if (choices.length > 1 && choices.some((choice) => choice.includes("["))) return true;
  const overlap = (side: "startsWith" | "endsWith"): boolean =>
    choices.some((a, at) => choices.some((b, other) => at !== other && a[side](b)));
  return overlap("startsWith") && overlap("endsWith");
}

/** In how many ways the choices of `{a,b}`, `@(a|b)` and `?(a)` combine. */
function countChoices(glob: string): number {
  const outer: { closed: number; current: number }[] = [];
  let group = { closed: 0, current: 1 };
  for (const [mark] of glob.matchAll(/\\.|[?*]?\(|[{,|})]\??/g)) {
    if (/^[?*]?\(|^\{/.test(mark)) {
      outer.push(group);
      group = { closed: mark.length - 1, current: 1 };
    } else if (/^[,|]/.test(mark) && outer.length > 0) {
      group = { closed: group.closed + group.current, current: 1 };
    } else if (/^[})]/.test(mark)) {
      const ways = group.closed + group.current + mark.length - 1;
      group = outer.pop() ?? { closed: 0, current: 1 };
      group.current *= ways;
    }
  }
  return outer.reduce((ways, { current }) => ways * current, group.current);
}

/** A glob becomes a regular expression, whose worst case multiplies with each wildcard or choice. */
export function isTooComplex(glob: string): boolean {
  if (glob.length > 1024 || countChoices(glob) > 1000) return true;
  const repeated = glob.split(/[+*]\(/).slice(1);
  if (repeated.some((rest) => isAmbiguous(rest.split(")", 1).join().split("|")))) return true;
  const stars = (text: string): number => text.match(/\*+|[+!]\(/g)?.length ?? 0;
  const worstCase = glob.replace(/\{[^{}]*\}/g, (choices) =>
    "*_".repeat(Math.max(...choices.split(",").map(stars))),
  );
  return stars(worstCase) > 8 || worstCase.split("/").some((name) => stars(name) > 4);
}

/**
 * As in .gitignore: a glob with no slash matches at any depth, and a folder covers its contents.
 * Undefined where the glob is too complex or the path too long to try. For a deny rule, `widely`
 * ignores letter case, as some file systems do, and takes `secrets/*` to reach into subfolders.
 */
export function matchesGlob(glob: string, path: string, widely = false): boolean | undefined {
  const names = path.split("/");
  if (isTooComplex(glob) || names.length > 64 || names.some((name) => name.length > 255)) return;
  const trimmed = glob.replace(/\/$/, "");
  const anchored = trimmed.includes("/") ? trimmed.replace(/^\.?\//, "") : `**/${trimmed}`;
  if (!trimmed || !anchored) return false;
  // Parentheses are folder names, as in `app/(auth)/`, except in `@(a|b)` and `!(a)`.
  const plain = /[@!?+]\(/.test(anchored) ? /(?<!\\)\+(?!\()/g : /(?<!\\)[()|+]/g;
  const literal = anchored.replace(plain, "\\$&");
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
