import type { Piece } from "./compare.js";
import type { Dom } from "./dom.js";

export interface TextView {
  /** Long stretches are shortened to their ends, around a button, unless `isWhole`. */
  draw: (pieces: Piece[], search: RegExp | undefined, isWhole: boolean) => HTMLElement;
  /** `text` with these pairs of offsets marked. They may overlap, and be in any order. */
  mark: (text: string, ranges: [number, number][]) => Piece[];
  /** One line of `text`: its start, or the first place that the search finds. */
  excerpt: (text: string, search: RegExp | undefined) => (Node | string)[];
}

export function createTextView({ make, button, count }: Dom): TextView {
  /** How many characters stay at each end of a stretch: alone, and beside a mark. */
  const EDGE = { alone: 700, beside: 160 };
  const MOST_MATCHES = 500;

  function shorten(text: string, edge: number): (Node | string)[] {
    if (text.length < 3 * edge) return [text];
    // Between lines, or else words, where that costs at most half of what stays.
    const findCut = (at: number): number => {
      const from = at - edge / 2;
      const near = text.slice(from, at);
      const gap = near.lastIndexOf(near.includes("\n") ? "\n" : " ");
      return gap >= 0 ? from + gap + 1 : at - Number(/[\ud800-\udbff]$/.test(near));
    };
    const [start, end] = [findCut(edge), findCut(text.length - edge / 2)];
    const hidden = text.slice(start, end);
    const more = button(`Show ${count(hidden.length, "more character")}`, () => {
      const holder = more.closest("pre");
      more.replaceWith(hidden);
      holder?.normalize();
      holder?.focus({ preventScroll: true });
    });
    return [text.slice(0, start), more, text.slice(end)];
  }

  function highlight(text: string, search: RegExp | undefined, edge: number): (Node | string)[] {
    const nodes: (Node | string)[] = [];
    let end = 0;
    for (const { 0: found, index } of search ? text.matchAll(new RegExp(search, "giu")) : []) {
      if (nodes.length > 2 * MOST_MATCHES) break;
      nodes.push(...shorten(text.slice(end, index), edge), make("mark", {}, found));
      end = index + found.length;
    }
    return [...nodes, ...shorten(text.slice(end), edge)];
  }

  return {
    draw(pieces, search, isWhole) {
      const isMarked = pieces.length > 1 || pieces.some(({ text }) => search?.test(text));
      const nodes = pieces.flatMap(({ text, tag }) => {
        const edge = isWhole ? Infinity : isMarked && !tag ? EDGE.beside : EDGE.alone;
        return tag ? make(tag, {}, highlight(text, search, edge)) : highlight(text, search, edge);
      });
      return make("pre", { tabindex: "-1" }, nodes);
    },

    mark(text, ranges) {
      const pieces: Piece[] = [];
      let position = 0;
      for (const [start, end] of ranges.toSorted((a, b) => a[0] - b[0])) {
        if (end <= position) continue;
        const last = pieces.at(-1);
        if (last && !/[\p{L}\p{N}]/u.test(text.slice(position, start))) {
          last.text += text.slice(position, end);
        } else {
          pieces.push(
            { text: text.slice(position, start) },
            { text: text.slice(start, end), tag: "ins" },
          );
        }
        position = end;
      }
      return [...pieces, { text: text.slice(position) }];
    },

    excerpt(text, search) {
      const start = Math.max(0, (search ? text.search(search) : 0) - 16);
      const line = text
        .slice(start, start + 600)
        .replace(/\s+/g, " ")
        .trim()
        .slice(0, 160);
      return highlight(start > 0 ? `…${line}` : line, search, Infinity);
    },
  };
}
