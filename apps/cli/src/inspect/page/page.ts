import { countOf, formatNumber } from "../../numbers.js";
import { gatherFigures, type Figures } from "../figures.js";
import type { Inspection } from "../inspection.js";
import { renderCharts } from "./chart.js";
import { gatherData } from "./data.js";
import { markup, type Markup } from "./markup.js";
import { renderScripts, SCRIPT_SOURCE } from "./script.js";
import { STYLE } from "./style.js";
import { renderCompactions, renderKinds, renderLargest } from "./tables.js";
import { renderNotices, renderTools } from "./tables.js";

/** The page loads nothing, and runs no script but its own. */
const POLICY = `default-src 'none'; script-src ${SCRIPT_SOURCE}; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'`;

export function renderPage(file: string, inspection: Inspection): string {
  const figures = gatherFigures(inspection);
  const { replay, points } = inspection;
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${file} · windrow inspect</title>
<style>${STYLE}</style>
</head>
<body>
<main>
${header(file, figures)}
${renderCharts(inspection)}
${replay && renderCompactions(replay)}
${renderNotices(figures)}
<div class="pair">${renderKinds(figures)}${renderTools(figures)}</div>
${renderLargest(figures)}
${messageCard(points.length, replay !== undefined)}
<footer>Text is counted in ${figures.encoding}. Framing, tools and media are estimated. ${replay && "The compactions are a replay, with no model and so no summary."}</footer>
</main>
${renderScripts(gatherData(inspection))}
</body>
</html>
`.html;
}

function header(file: string, figures: Figures): Markup {
  const { kind, tokens, messages, problems, compaction } = figures;
  const stat = (name: string, value: number, note?: string): Markup =>
    markup`<div><dt>${name}</dt><dd>${formatNumber(value)} <small>${note}</small></dd></div>`;
  return markup`<header>
<div><p>windrow inspect · ${kind}</p><h1>${file}</h1></div>
<nav aria-label="Sections">${!!compaction?.compactions && markup`<a href="#compactions">Compactions</a>`}<a href="#messages">Messages</a></nav>
</header>
<dl class="stats">
${stat("Whole transcript", tokens, "tokens")}
${compaction && stat("Last request, compacted", compaction.lastRequest, "tokens")}
${compaction && stat("Compactions", compaction.compactions, `in ${countOf(compaction.requests, "request")}`)}
${stat("Messages", messages, problems.length > 0 ? countOf(problems.length, "problem") : "in valid order")}
</dl>`;
}

/** The script fills the list, and the choices of the two menus. */
function messageCard(requests: number, isReplayed: boolean): Markup {
  return markup`<section class="card" id="messages">
<h2 tabindex="-1">Messages</h2>
<div class="controls">
<label>Request, of ${formatNumber(requests)}<input id="request" type="number" min="1" max="${requests}" value="${requests}"></label>
<label>Role<select id="role"></select></label>
<label${!isReplayed && " hidden"}>Show<select id="show"></select></label>
<label class="wide">Search<input id="search" type="search" autocomplete="off"></label>
</div>
<p id="status" role="status"></p>
<div id="list"></div>
<noscript>The list of messages needs JavaScript.</noscript>
</section>`;
}
