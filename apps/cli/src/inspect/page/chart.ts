import { countOf, formatNumber } from "../../numbers.js";
import type { Inspection } from "../inspection.js";
import { KINDS, type Kind } from "../items.js";
import { peakOf, type Point } from "../timeline.js";
import { markup, type Markup } from "./markup.js";

/** The drawing's own units. It is stretched to its box, so labels are HTML and keep their size. */
const SIZE = 1000;
const HEADROOM = 1.1;
const MOST_COLUMNS = 400;
/** Past this ratio of sizes, one scale would flatten the compacted chart to a line. */
const SHARED_SCALE_RATIO = 5;

const SHORT = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 2 });
const short = (tokens: number): string => SHORT.format(tokens).replace("K", "k");
const round = (value: number): number => Math.round(value * 10) / 10;

export function renderCharts({ points, replay }: Inspection): Markup {
  const all = [...points, ...(replay?.points ?? [])];
  const kinds = (Object.keys(KINDS) as Kind[]).filter((kind) => all.some((p) => p.kinds[kind]));
  const top = peakOf(all).tokens;
  const limit = replay?.maxTokens;
  const ownTop = limit && top > limit * SHARED_SCALE_RATIO ? limit : undefined;
  const compacted =
    replay &&
    chart(replay.points, kinds, {
      title: "With compaction",
      note: ownTop ? "closer scale" : "same scale",
      top: ownTop ?? top,
      limit,
      compactions: replay.compactions.map(({ request }) => request),
    });
  return markup`<section class="card" id="chart">
<h2>Tokens in each request</h2>
<div class="charts">${chart(points, kinds, { title: "Without compaction", top, limit })}${compacted}</div>
<div class="picker"><label for="slider">Request</label><input id="slider" type="range" min="1" max="${points.length}" value="${points.length}"></div>
<p id="readout"></p>
<ul class="legend">${kinds.map((kind) => markup`<li><i class="dot ${kind}"></i>${KINDS[kind]} <b data-kind="${kind}"></b></li>`)}${!!replay?.compactions.length && markup`<li><i class="mark"></i>Compaction</li>`}</ul>
</section>`;
}

interface Frame {
  title: string;
  note?: string;
  top: number;
  limit: number | undefined;
  /** The numbers of the requests that were compacted. */
  compactions?: number[];
}

function chart(points: Point[], kinds: Kind[], frame: Frame): Markup {
  const { title, note, top, limit, compactions = [] } = frame;
  const columns = columnsOf(points);
  const ceiling = top * HEADROOM;
  const ticks = ticksUpTo(ceiling);
  const x = (column: number): number => round((SIZE * column) / columns.length);
  const y = (tokens: number): number => round(SIZE * (1 - tokens / ceiling));
  const height = (tokens: number): string => `bottom:${round((100 * tokens) / ceiling)}%`;

  // Each layer reaches the floor, and the highest is painted first, so that no seam shows.
  const layers = kinds.map((kind, level) => {
    const steps = columns.map((point, column) => {
      const below = kinds.slice(0, level + 1).map((each) => point.kinds[each] ?? 0);
      return `V${y(below.reduce((a, b) => a + b))}H${x(column + 1)}`;
    });
    return markup`<path class="${kind}" d="M0 ${SIZE}${steps.join("")}V${SIZE}z"/>`;
  });
  const marks = compactions.map(
    (request) =>
      markup`<i class="mark" style="left:${((100 * (request - 0.5)) / points.length).toFixed(2)}%"></i>`,
  );

  const largest = `largest ${formatNumber(peakOf(points).tokens)}`;
  const last = `last ${formatNumber(points.at(-1)?.tokens ?? 0)}`;
  const summary = `${title}: ${countOf(points.length, "request")}, ${largest} tokens, ${last}`;
  const line = limit !== undefined && limit <= ceiling;
  return markup`<figure>
<figcaption><b>${title}</b> <span>${largest}${note && `, ${note}`}</span></figcaption>
<div class="plot" role="img" aria-label="${summary}">
${ticks.map((tick) => markup`<div class="tick" style="${height(tick)}"><span>${short(tick)}</span></div>`)}
<svg viewBox="0 0 ${SIZE} ${SIZE}" preserveAspectRatio="none">${layers.toReversed()}</svg>
${marks}<div class="cursor"></div>
${line && markup`<div class="limit" style="${height(limit)}"><span>limit ${short(limit)}</span></div>`}
</div>
<div class="axis" aria-hidden="true"><span>request 1</span><span>${points.length > 1 && formatNumber(points.length)}</span></div>
</figure>`;
}

/** Where there are more requests than columns, a column shows the largest of its own. */
function columnsOf(points: Point[]): Point[] {
  const length = Math.min(points.length, MOST_COLUMNS);
  const startOf = (column: number): number => Math.floor((column * points.length) / length);
  return Array.from({ length }, (_, at) => peakOf(points.slice(startOf(at), startOf(at + 1))));
}

/** Round values from 0 up to `top`. */
function ticksUpTo(top: number): number[] {
  const unit = 10 ** Math.floor(Math.log10(Math.max(1, top / 5)));
  const step = [1, 2, 5].map((n) => n * unit).find((size) => top / size < 6.5) ?? 10 * unit;
  return Array.from({ length: Math.floor(top / step) + 1 }, (_, index) => index * step);
}
