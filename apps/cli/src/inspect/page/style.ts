import type { Kind } from "../items.js";
import { FATES, type Fate } from "../replay.js";
import { markup } from "./markup.js";

/** In light and in dark. Neighbours in the chart differ in lightness too, not in hue alone. */
const COLORS: Record<Kind | Fate, [light: string, dark: string]> = {
  system: ["#59626d", "#8a94a1"],
  definitions: ["#b4bbc3", "#545d69"],
  recap: ["#3f8f68", "#62b58b"],
  user: ["#e9b44c", "#e3b55b"],
  assistant: ["#c9664a", "#d57c62"],
  reasoning: ["#b9a3d6", "#b7a0d8"],
  calls: ["#35648f", "#86b7e0"],
  results: ["#9cc0dc", "#3f6c94"],
  media: ["#c76f9b", "#d888b0"],
  other: ["#a39a86", "#9a927f"],
  kept: ["#2a6b4b", "#82cba5"],
  clipped: ["#80560a", "#e8c273"],
  masked: ["#2c5c88", "#94c0e6"],
  folded: ["#5d646d", "#a4abb4"],
  repaired: ["#a03a2a", "#f09f8e"],
};

const palette = Object.entries(COLORS).map(
  ([name, [light, dark]]) => markup`.${name} { --color: light-dark(${light}, ${dark}); }\n`,
);
const filters = FATES.map(
  (fate) =>
    markup`#messages:has(#show-${fate}:checked) details:not([data-fates~=${fate}], :has(:target)) { display: none; }\n`,
);

export const STYLE = markup`${palette}${filters}
:root {
  color-scheme: light dark;
  --page: light-dark(#f6f5f1, #15171a);
  --card: light-dark(#fff, #1d2024);
  --ink: light-dark(#21252a, #e6e7e9);
  --soft: light-dark(#616870, #9ea5ae);
  --rule: light-dark(#e6e4de, #2e3339);
  --link: light-dark(#2c5c88, #94c0e6);
  --mono: 12.5px/1.55 ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 14px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums; }
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; max-width: 1120px; margin: auto; padding: 32px 24px; }
h1, h2, h3, p, dl, dd, ol, ul, figure, pre, fieldset { margin: 0; padding: 0; }
ol, ul { list-style: none; }
h1 { font-size: 24px; font-weight: 600; letter-spacing: -0.01em; overflow-wrap: anywhere; }
h2 { margin-bottom: 14px; font-size: 15px; font-weight: 600; }
h3, b { font-size: inherit; font-weight: 600; }
a { color: var(--link); text-underline-offset: 3px; text-decoration-thickness: 1px; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 1px; border-radius: 4px; }
small, dt, legend, footer, header p, figcaption span, .index, .share, .excerpt, .body p, .more summary { color: var(--soft); font-size: 13px; font-weight: 400; }
header { display: flex; flex-wrap: wrap; gap: 8px 24px; align-items: end; justify-content: space-between; }
nav { display: flex; gap: 20px; }
.card { min-width: 0; padding: 20px 24px; border: 1px solid var(--rule); border-radius: 10px; background: var(--card); }
.stats { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 12px 16px; padding: 4px 0 8px; }
dd { font-size: 22px; font-weight: 500; }
.dot { display: inline-block; width: 9px; height: 9px; margin-right: 8px; border-radius: 3px; background: var(--color); }
.size { text-align: right; white-space: nowrap; }
.pair, .charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 380px), 1fr)); gap: 16px; }

.charts { gap: 20px 36px; }
.plot { position: relative; height: 230px; margin: 20px 0 0 42px; }
.plot svg { position: absolute; width: 100%; height: 100%; }
.plot path { fill: var(--color); }
.plot rect { fill: transparent; }
.plot rect:hover { fill: var(--ink); opacity: 0.18; }
.tick, .limit { position: absolute; left: 0; right: 0; border-top: 1px solid var(--rule); pointer-events: none; }
.tick span, .axis { color: var(--soft); font-size: 12px; }
.tick span { position: absolute; right: calc(100% + 8px); top: -10px; }
.limit { border-top: 1px dashed var(--ink); }
.limit span { position: absolute; left: 0; bottom: 3px; padding: 0 4px; font-size: 12px; }
.axis { display: flex; justify-content: space-between; margin: 6px 0 0 42px; }
.legend { display: flex; flex-wrap: wrap; gap: 4px 20px; margin-top: 14px; font-size: 13px; }

table { width: 100%; border-collapse: collapse; table-layout: fixed; }
th, td { padding: 4px 0; }
th { width: 38%; padding-right: 12px; font-weight: 400; text-align: left; overflow-wrap: anywhere; }
td.size { width: 76px; }
td.share { width: 46px; }
.bar div { display: flex; height: 6px; overflow: hidden; border-radius: 3px; background: var(--rule); }
.bar i { background: var(--color); }
.notices li { padding: 2px 0; overflow-wrap: anywhere; }
#problems { border-color: light-dark(#d9a79c, #7a473d); }
pre { padding: 12px 14px; border-radius: 6px; background: var(--page); font: var(--mono); white-space: pre-wrap; overflow-wrap: anywhere; tab-size: 4; }
pre em { display: block; margin: 8px 0; padding: 4px 0; border-block: 1px dashed var(--soft); color: var(--soft); text-align: center; }
#recap pre { max-height: 480px; overflow-y: auto; }

summary { cursor: pointer; }
.line, .row > summary { display: grid; grid-template-columns: 48px 180px minmax(0, 1fr) auto; grid-auto-flow: column; gap: 0 14px; align-items: center; padding: 6px 0; }
.line, .row, .batch { border-top: 1px solid var(--rule); }
.row > summary:hover, .batch > summary:hover { background: var(--page); }
.row > summary::-webkit-details-marker { display: none; }
.label, .excerpt { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.excerpt { font: var(--mono); }
.fate { min-width: 68px; padding: 1px 9px; border-radius: 10px; background: color-mix(in srgb, var(--color) 13%, transparent); color: var(--color); font-size: 12px; text-align: center; white-space: nowrap; }
.body { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 340px), 1fr)); gap: 16px; padding: 4px 0 16px; scroll-margin-top: 64px; }
.body p { margin: 6px 0 4px; overflow-wrap: anywhere; }
.batch > summary { padding: 9px 0; }
.batch > summary .size { float: right; color: var(--soft); }
.batch > summary b { display: inline-block; min-width: 9em; }
.fates { display: inline-flex; flex-wrap: wrap; gap: 4px 6px; margin-left: 14px; }
fieldset { display: grid; gap: 4px; min-width: 0; margin-bottom: 16px; border: 0; }
legend { margin-bottom: 6px; padding: 0; }
label { display: flex; gap: 8px; align-items: center; min-height: 24px; cursor: pointer; }
label .fate { flex: none; min-width: 96px; }
input { flex: none; margin: 0; accent-color: var(--link); }

@media (max-width: 680px) {
  main { padding: 20px 12px; }
  .card { padding: 16px 14px; }
  .plot { height: 180px; }
  dd small { display: block; }
  td.size { width: 68px; }
  th { width: 46%; }
  .line, .row > summary { grid-template-columns: 44px minmax(0, 1fr) auto; gap: 0 8px; padding: 8px 0; }
  .excerpt { grid-area: 2 / 1 / 3 / 4; }
  .index { grid-area: 1 / 1; }
  .label { grid-area: 1 / 2; }
  .line .size, .row .size { grid-area: 1 / 3; }
  .row .excerpt { grid-column-end: 3; }
  .row .fate { grid-area: 2 / 3; justify-self: end; }
  .batch > summary .size { display: none; }
  .fates { margin-left: 0; }
}
`;
