import type { Definition } from "../types.js";
import { matchesPaths } from "./paths.js";

export interface ListingOptions {
  /** Default 2,000. */
  maxTokens?: number | undefined;
  /** Default: a third of the UTF-8 length, which errs high for most text. */
  count?: ((text: string) => number) | undefined;
  /** The files in play. If given, a definition with `paths` is listed only where one matches. */
  files?: readonly string[] | undefined;
  /** The folder that `paths` start from, where `files` are absolute. */
  root?: string | undefined;
}

const LONGEST_DESCRIPTION = 1024;
const SHORTEST_DESCRIPTION = 60;

/**
 * The names and descriptions that the model may invoke, for a system prompt; "" if there are none.
 * To fit, the longest descriptions are cut first, and then the last definitions are left out.
 */
export function renderListing(
  definitions: readonly Pick<Definition, "slug" | "frontmatter">[],
  { maxTokens = 2000, count = roughCount, files, root }: ListingOptions = {},
): string {
  const items = definitions
    .filter(({ frontmatter: { modelInvocable, paths } }) => {
      if (modelInvocable === false) return false;
      return !files || !paths?.length || files.some((file) => matchesPaths(paths, file, { root }));
    })
    .map(({ slug, frontmatter: { description, whenToUse } }) => {
      const text = [description, whenToUse].join(" ").replace(/\s+/g, " ").trim();
      return { slug, text };
    });

  const render = (shown: number, length: number): string => {
    if (shown === 0) return "";
    const lines = items.slice(0, shown).map(({ slug, text }) => {
      const name = escape(slug).replaceAll('"', "&quot;");
      return `<definition name="${name}">${escape(clip(text, length))}</definition>`;
    });
    if (shown < items.length) lines.push(`<omitted count="${items.length - shown}"/>`);
    return `<definitions>\n${lines.join("\n")}\n</definitions>`;
  };
  const fits = (shown: number, length: number): boolean =>
    count(render(shown, length)) <= maxTokens;

  const shown = largest(0, items.length, (shown) => fits(shown, SHORTEST_DESCRIPTION));
  const length = largest(SHORTEST_DESCRIPTION, LONGEST_DESCRIPTION, (most) => fits(shown, most));
  return render(shown, length);
}

/** The largest number up to `high` that passes, or else `low`. */
function largest(low: number, high: number, passes: (value: number) => boolean): number {
  if (passes(high)) return high;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (passes(middle)) low = middle;
    else high = middle;
  }
  return low;
}

const roughCount = (text: string): number => Math.ceil(new TextEncoder().encode(text).length / 3);

function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

function escape(text: string): string {
  return text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replace(/\p{Cc}/gu, " ");
}
