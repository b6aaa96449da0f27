import { isRecord, type JsonContainer } from "../json.js";
import { PATCH_HEADER } from "../read/edits.js";
import { errorLines, mostTelling } from "../read/error-lines.js";
import { clipMarker, originOf, withoutClipMarker } from "../markers.js";
import { fairShare, shrinkToFit, sum } from "../numbers.js";
import { head, tail } from "../text.js";
import { lengthFor, type ClipSettings } from "./text.js";

const MOST_DEPTH = 32;
/** The fewest characters in which an item of a list, or a field, still says something. */
const LEAST_ITEM = 160;
const LEAST_FIELD = 24;
/** Stands where the marker will go, until it is known how much is missing. */
const GAP = "[…]";
const MARKER_KEY = "…";

function sizeOf(value: unknown, sizes: Map<unknown, number>, depth: number): number {
  if (typeof value === "string") return value.length + 2;
  if (typeof value !== "object" || value === null) return String(value).length;
  if (depth > MOST_DEPTH) return Infinity;
  const fields = Array.isArray(value) ? 0 : sum(Object.keys(value), (key) => key.length + 3);
  const size =
    sizes.get(value) ??
    2 + fields + sum(Object.values(value), (inner) => sizeOf(inner, sizes, depth + 1) + 1);
  sizes.set(value, size);
  return size;
}

function shorten(text: string, length: number): string {
  const start = head(text, Math.floor(length * 0.6));
  const middle = text.slice(start.length);
  let left = length * 0.25;
  const key = [
    ...(middle.match(PATCH_HEADER) ?? []),
    ...mostTelling(errorLines(middle), length >> 8),
  ];
  const between = key.filter((line) => (left -= line.length + 1) >= 0).join("\n");
  const end = tail(middle, length - start.length - between.length);
  return between ? `${start}${GAP}\n${between}\n${GAP}${end}` : start + GAP + end;
}

/** `value` in about `length` characters. Short values stay whole, and long ones share the rest. */
function prune(value: unknown, length: number, sizes: Map<unknown, number>, depth = 0): unknown {
  const measure = (inner: unknown): number => sizeOf(inner, sizes, depth + 1);
  if (sizeOf(value, sizes, depth) <= length) return value;
  if (typeof value === "string")
    return value.length <= LEAST_FIELD ? value : shorten(value, length);
  if (typeof value !== "object" || value === null) return value;
  if (depth >= MOST_DEPTH) return GAP;

  if (Array.isArray(value)) {
    const items: unknown[] = value;
    let left = length;
    const fits = (item: unknown): boolean => (left -= Math.min(measure(item), LEAST_ITEM) + 1) >= 0;
    const last = value.length > 2 && length > 2 * LEAST_ITEM ? items.slice(-1).filter(fits) : [];
    const first = items.slice(0, value.length - last.length).filter(fits);
    const share = fairShare([...first, ...last].map(measure), length);
    const cut = (item: unknown): unknown => prune(item, share, sizes, depth + 1);
    const dropped = value.length - first.length - last.length;
    return [
      ...first.map(cut),
      ...(dropped > 0 ? [`${GAP} ${dropped} more items`] : []),
      ...last.map(cut),
    ];
  }

  let left = length;
  const all = Object.entries(value);
  const kept = all.filter(
    ([key, inner]) => (left -= key.length + 4 + Math.min(measure(inner), LEAST_FIELD)) >= 0,
  );
  const share = fairShare(
    kept.map(([, inner]) => measure(inner)),
    length - sum(kept, ([key]) => key.length + 4),
  );
  const cut = kept.map(([key, inner]) => [key, prune(inner, share, sizes, depth + 1)]);
  const dropped = all.length - kept.length;
  return Object.fromEntries(
    dropped > 0 ? [...cut, [MARKER_KEY, `${GAP} ${dropped} more fields`]] : cut,
  );
}

/** `text`, which spells `value`, as smaller JSON of the same shape, within `maxTokens` if it can be. */
export function clipJson(
  text: string,
  value: JsonContainer,
  maxTokens: number,
  settings: ClipSettings,
): string {
  const { count, recallTool } = settings;
  const origin = originOf(text);
  const sizes = new Map<unknown, number>();
  const wellFormed = (_: string, inner: unknown): unknown =>
    typeof inner === "string" ? inner.toWellFormed() : inner;

  function keep(length: number): string {
    const json = withoutClipMarker(JSON.stringify(prune(value, length, sizes), wellFormed));
    const marker = clipMarker(
      Math.max(1, origin.length - json.length),
      origin.reference,
      recallTool,
    );
    if (length === 0) return JSON.stringify(isRecord(value) ? { [MARKER_KEY]: marker } : [marker]);
    // Where only white space went, nothing is missing and there is no gap to mark.
    return json.replace(GAP, () => marker);
  }
  const room = maxTokens - count(clipMarker(origin.length, origin.reference, recallTool));
  const allowance = room > 0 ? lengthFor(text, room, count) : 0;
  const clipped = shrinkToFit(keep, count, { allowance, budget: maxTokens });
  return clipped.length < text.length || count(clipped) < count(text) ? clipped : text;
}
