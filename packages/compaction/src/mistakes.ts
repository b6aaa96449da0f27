// Options that are ignored or misread get a warning and no error, because released programs pass them.
import { isRecord } from "./json.js";
import { oneLine } from "./text.js";

type Kind = "boolean" | "function" | "string" | "other";

/** By name. `other` is for an option that takes anything, or whose mistakes are refused elsewhere. */
export type OptionKinds<Options> = Record<keyof Options, Kind>;

/** Whether two names are the same but for case, underscores and two letters. */
function isNear(a: string, b: string): boolean {
  const letters = (name: string): string => name.toLowerCase().replaceAll("_", "");
  function within(x: string, y: string, edits: number): boolean {
    if (Math.abs(x.length - y.length) > edits) return false;
    if (x === y) return true;
    if (x[0] === y[0]) return within(x.slice(1), y.slice(1), edits);
    const [restX, restY] = [x.slice(1), y.slice(1)];
    const left = edits - 1;
    return (
      left >= 0 && (within(restX, y, left) || within(x, restY, left) || within(restX, restY, left))
    );
  }
  return within(letters(a), letters(b), a.length > 5 ? 2 : 1);
}

/** A warning for each field of `options` that is not in `kinds`, or is not of its kind. */
export function findMistakes(options: object, kinds: Record<string, Kind>, path: string): string[] {
  return Object.entries(options).flatMap(([name, value]: [string, unknown]) => {
    if (value === undefined || value === null) return [];
    const place = `${path}.${oneLine(name, 64)}`;
    const kind = Object.hasOwn(kinds, name) ? kinds[name] : undefined;
    if (kind === "other" || kind === typeof value) return [];
    if (kind) return `${place} should be a ${kind}, but its type is ${typeof value}.`;
    const meant = Object.keys(kinds).find((known) => isNear(name, known));
    return `${place} is not an option here, and was ignored.${meant ? ` Did you mean ${meant}?` : ""}`;
  });
}

/** The same for an option that holds an object of options under each name. */
export function findMistakesInEach(
  byName: unknown,
  kinds: Record<string, Kind>,
  path: string,
): string[] {
  if (byName === undefined || byName === null) return [];
  if (!isRecord(byName) || byName instanceof Map) return [`${path} should be a plain object.`];
  return Object.entries(byName).flatMap(([name, options]) => {
    const place = `${path}.${oneLine(name, 64)}`;
    if (isRecord(options)) return findMistakes(options, kinds, place);
    return options === undefined ? [] : `${place} should be an object, and was ignored.`;
  });
}
