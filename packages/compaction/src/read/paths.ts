// Paths, as calls spell them.

export const LONGEST_PATH = 400;

const EXTENSION =
  /\.(?:[cm]?[jt]sx?|py[ix]?|go|mod|sum|rs|rb|java|kts?|scala|gradle|swift|dart|exs?|erl|hs|clj|zig|jl|c|cc|cpp|h|hpp|cs|csproj|php|lua|sh|ps1|sql|proto|vue|svelte|astro|s?css|html?|xml|jsonl?|ya?ml|toml|ini|cfg|conf|mdx?|rst|tex|txt|[ct]sv|log|lock|patch|diff|tf|nix|ipynb)$/i;

/** Whether it ends as files' names do, and a member of an object does not. */
export const hasExtension = (name: string): boolean => EXTENSION.test(name);

export const fileName = (path: string): string =>
  path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);

const hasDrive = (path: string): boolean => /^[A-Za-z]:[/\\]/.test(path);

export const isAbsolute = (path: string): boolean => /^[/~]/.test(path) || hasDrive(path);

/** `path` as seen from `folder`, without the steps that lead nowhere. The empty path is where it all began. */
export function resolved(path: string, folder = ""): string {
  const whole = folder && !isAbsolute(path) ? `${folder}/${path}` : path;
  const segments: string[] = [];
  for (const segment of whole.split("/")) {
    if (segment === ".." && !/^(?:\.\.|~.*)$/.test(segments.at(-1) ?? "..")) segments.pop();
    else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  return (whole.startsWith("/") ? "/" : "") + segments.join("/");
}

/** Without what some systems ignore, or a start that could lead anywhere. */
const comparable = (path: string): string =>
  path
    .toLowerCase()
    .replaceAll("\\", "/")
    .replace(/^([a-z]):\//, "/$1/")
    .replace(/^(?:(?:\.\.?|~)(?:\/|$))+/, "");

/** Whether two paths may be one file's. Either may be relative to a folder that is not known. */
export function maySpellSame(one: string, other: string): boolean {
  const [a, b] = [comparable(one), comparable(other)];
  return a === b || a.endsWith(`/${b}`) || b.endsWith(`/${a}`);
}

/** `README.md` may or may not be `/app/docs/README.md`, but `docs/README.md` is taken to be. */
export function surelySpellSame(one: string, other: string): boolean {
  const [shorter = "", longer = ""] = [one, other].sort((a, b) => a.length - b.length);
  if (isAbsolute(shorter))
    return [one, other].some(hasDrive) && comparable(one) === comparable(other);
  return (
    shorter.includes("/") &&
    isAbsolute(longer) &&
    longer.replaceAll("\\", "/").endsWith(`/${shorter}`)
  );
}

/** Tells whether a path may be `place` or lie inside it. */
export function placeTest(place: string): (path: string) => boolean {
  const outer = comparable(place);
  const name = fileName(outer);
  return (path) => {
    if (outer === "") return true;
    // A quick way to rule out nearly all.
    if (!path.toLowerCase().includes(name)) return false;
    const own = comparable(path);
    if (maySpellSame(own, outer) || own.startsWith(`${outer}/`)) return true;
    if (!isAbsolute(outer)) return own.includes(`/${outer}/`);
    return !isAbsolute(own) && own.startsWith(`${name}/`);
  };
}
