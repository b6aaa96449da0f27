import type { State } from "../history.js";
import type { Kind } from "../items.js";
import { markup } from "./markup.js";

/** In light and in dark. Neighbours in the chart differ in lightness too, not in hue alone. */
const COLORS: Record<Kind | State, [light: string, dark: string]> = {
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
  unreasoned: ["#3d6b6b", "#9ccaca"],
  masked: ["#2c5c88", "#94c0e6"],
  quoted: ["#6a4a9c", "#c3aee6"],
  partly: ["#8a4472", "#e0a3c8"],
  gone: ["#5d646d", "#a4abb4"],
  repaired: ["#a03a2a", "#f09f8e"],
};

const palette = Object.entries(COLORS).map(
  ([name, [light, dark]]) => markup`.${name} { --color: light-dark(${light}, ${dark}); }\n`,
);

export const STYLE = markup`${palette}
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
small, dt, .controls, footer, header p, figcaption span, .index, .share, .excerpt, .item p, .more summary { color: var(--soft); font-size: 13px; font-weight: 400; }
header { display: flex; flex-wrap: wrap; gap: 8px 24px; align-items: end; justify-content: space-between; }
nav { display: flex; gap: 20px; }
.card { min-width: 0; padding: 20px 24px; border: 1px solid var(--rule); border-radius: 10px; background: var(--card); }
.stats { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 12px 16px; padding: 4px 0 8px; }
dd { font-size: 22px; font-weight: 500; }
.dot { display: inline-block; width: 9px; height: 9px; margin-right: 8px; border-radius: 3px; background: var(--color); }
.size { text-align: right; white-space: nowrap; }
.pair, .charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 380px), 1fr)); gap: 16px; }

.charts { gap: 20px 36px; }
.plot { position: relative; height: 230px; margin: 20px 0 0 42px; cursor: crosshair; touch-action: pan-y; user-select: none; }
.plot svg { position: absolute; width: 100%; height: 100%; }
.plot path { fill: var(--color); }
.mark { display: inline-block; margin-right: 8px; border: 4px solid transparent; border-top: 0; border-bottom: 7px solid var(--ink); }
.plot .mark { position: absolute; top: calc(100% + 2px); margin-left: -4px; }
.cursor { position: absolute; inset: 0 auto 0 var(--at, 100%); border-left: 1.5px solid var(--ink); pointer-events: none; }
.picker { display: flex; gap: 14px; align-items: center; margin-top: 12px; }
.picker input { flex: 1; min-width: 0; height: 32px; }
.tick, .limit { position: absolute; left: 0; right: 0; border-top: 1px solid var(--rule); pointer-events: none; }
.tick span, .axis { color: var(--soft); font-size: 12px; }
.tick span { position: absolute; right: calc(100% + 8px); top: -10px; }
.limit { border-top: 1px dashed var(--ink); }
.limit span { position: absolute; left: 0; bottom: 3px; padding: 0 4px; font-size: 12px; }
.axis { display: flex; justify-content: space-between; margin: 10px 0 0 42px; }
.legend { display: flex; flex-wrap: wrap; gap: 4px 20px; margin-top: 6px; font-size: 13px; }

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
pre button { display: block; width: 100%; margin: 6px 0; border-style: dashed; color: var(--soft); font-size: 12px; }
del, ins, mark { color: inherit; text-decoration: none; }
del { background: light-dark(#fbe0da, #4d2a25); text-decoration: line-through light-dark(#c9664a66, #d57c6266); }
ins { background: light-dark(#d9f0e1, #1f4230); }
mark { background: light-dark(#fbe7a1, #5a4a12); }
button, select, input:not([type=range]) { min-height: 32px; padding: 4px 10px; border: 1px solid var(--soft); border-radius: 6px; background: var(--card); color: var(--ink); font: 14px system-ui, sans-serif; }
button, summary { cursor: pointer; }
input { margin: 0; accent-color: var(--link); }
[hidden] { display: none !important; }

#compactions ol { max-height: 70vh; overflow-y: auto; }
#compactions li { display: grid; grid-template-columns: 120px 200px minmax(0, 1fr) auto; gap: 0 14px; align-items: baseline; padding: 6px 8px; border-top: 1px solid var(--rule); }
#compactions [aria-current] { background: var(--page); }

.controls { position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; gap: 8px 12px; padding: 4px 0 10px; background: var(--card); }
.controls label { display: grid; flex: 0 1 150px; gap: 2px; min-width: 0; }
.controls label:has(#show) { flex-basis: 230px; }
.controls .wide { flex: 1 1 200px; }
.controls input, .controls select { width: 100%; min-width: 0; }
#status { margin-bottom: 10px; }
#messages { min-height: 100vh; }
#list > button { width: 100%; margin: 8px 0; }
.line { display: grid; grid-template-columns: 48px minmax(0, 1fr) auto; grid-auto-flow: column; gap: 0 14px; align-items: baseline; padding: 6px 0; color: inherit; text-decoration: none; }
.line:hover { background: var(--page); }
a.line .index { color: var(--link); text-decoration: underline; }
#largest li, .row { border-top: 1px solid var(--rule); }
.row > summary::-webkit-details-marker { display: none; }
.parts { display: grid; grid-template-columns: minmax(180px, max-content) minmax(25%, 1fr); gap: 0 14px; align-items: baseline; }
.label { overflow-wrap: anywhere; }
.excerpt { overflow: hidden; font: var(--mono); text-overflow: ellipsis; white-space: nowrap; }
.state { display: inline-block; min-width: 104px; padding: 1px 9px; border-radius: 10px; background: color-mix(in srgb, var(--color) 13%, transparent); color: var(--color); font-size: 12px; text-align: center; white-space: nowrap; }
.body { display: grid; grid-template-columns: minmax(0, 1fr); gap: 10px; padding: 4px 0 16px 62px; }
.row, .item, pre ins { scroll-margin-top: 84px; }
.history li { display: flex; flex-wrap: wrap; gap: 0 10px; align-items: baseline; padding: 3px 8px; border-left: 2px solid var(--rule); }
.history [aria-current] { border-color: var(--ink); }
.history a:first-child { min-width: 150px; }
.item p { display: flex; flex-wrap: wrap; gap: 4px 8px; align-items: center; margin-bottom: 4px; overflow-wrap: anywhere; }
.item p span:first-child { margin-right: auto; }
.item p button { min-height: 26px; font-size: 12px; }
[aria-pressed=true] { border-color: var(--ink); background: var(--rule); }

@media (max-width: 680px) {
  main { padding: 20px 12px; }
  .card { padding: 16px 14px; }
  .plot { height: 180px; }
  dd small { display: block; }
  td.size { width: 68px; }
  th { width: 46%; }
  #compactions li { grid-template-columns: auto auto; justify-content: space-between; gap: 0 8px; padding-inline: 4px; }
  #compactions li > :nth-child(even) { text-align: right; }
  .controls { position: static; }
  .controls label { flex: 1 1 110px; }
  .line { grid-template-columns: auto minmax(0, 1fr) auto; grid-auto-flow: row; gap: 2px 8px; padding: 8px 0; }
  .line .size { grid-area: 1 / 2; text-align: left; }
  .line .size::after { content: " tokens"; }
  .line .state { grid-area: 1 / 3; }
  .parts { grid-area: 2 / 1 / 3 / 4; grid-template-columns: minmax(0, 1fr); }
  .body { padding-left: 0; }
  .row, .item { scroll-margin-top: 8px; }
}
`;
