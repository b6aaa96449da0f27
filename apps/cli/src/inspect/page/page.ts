import { countOf, formatNumber } from "../../numbers.js";
import { figuresOf, shareOf, toolTokens, type Figures, type Inspection } from "../inspection.js";
import { KINDS, labelOf, type Kind } from "../items.js";
import { renderCharts } from "./chart.js";
import { markup, type Markup } from "./markup.js";
import { renderMessages } from "./message-list.js";
import { STYLE } from "./style.js";

/** The page needs no script and loads nothing, so both are forbidden outright. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

const TOOLS_SHOWN = 7;

export function renderPage(file: string, inspection: Inspection): string {
  const figures = figuresOf(inspection);
  const recap = inspection.replay?.recap;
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
${header(file, figures, recap !== undefined)}
${renderCharts(inspection)}
${notices(figures)}
<div class="pair">${byKind(figures)}${byTool(figures)}</div>
${largest(figures)}
${recap !== undefined && recapCard(recap)}
${renderMessages(inspection)}
<footer>Text is counted exactly in o200k; framing, tools and media are estimated. No model was called.</footer>
</main>
</body>
</html>
`.html;
}

function header(file: string, figures: Figures, hasRecap: boolean): Markup {
  const { kind, tokens, messages, problems, compaction } = figures;
  const stat = (name: string, value: number, note?: string): Markup =>
    markup`<div><dt>${name}</dt><dd>${formatNumber(value)} <small>${note}</small></dd></div>`;
  return markup`<header>
<div><p>windrow inspect · ${kind}</p><h1>${file}</h1></div>
<nav aria-label="Sections">${hasRecap && markup`<a href="#recap">Recap</a>`}<a href="#messages">Messages</a></nav>
</header>
<dl class="stats">
${stat("Whole transcript", tokens, "tokens")}
${compaction && stat("Last request, compacted", compaction.lastRequest, "tokens")}
${compaction && stat("Compactions", compaction.compactions, `in ${countOf(compaction.requests, "request")}`)}
${stat("Messages", messages, problems.length > 0 ? countOf(problems.length, "problem") : "in valid order")}
</dl>`;
}

const link = (index: number): Markup => markup`<a href="#m${index}">#${index}</a>`;

function notices({ problems, warnings }: Figures): Markup {
  const list = (id: string, title: string, items: Markup[]): Markup | false =>
    items.length > 0 &&
    markup`<section class="card notices" id="${id}"><h2>${title}</h2><ul>${items}</ul></section>`;
  return markup`${list(
    "problems",
    "Sequence problems",
    problems.map(({ index, code, detail }) => markup`<li>${link(index)} ${detail} (${code})</li>`),
  )}${list(
    "warnings",
    "Notes from reading the file",
    warnings.map((warning) => markup`<li>${warning}</li>`),
  )}`;
}

function barRow(name: Markup, shares: [Kind, number][], total: number): Markup {
  const tokens = shares.reduce((sum, [, each]) => sum + each, 0);
  const bars = shares.map(
    ([kind, each]) =>
      markup`<i class="${kind}" style="width:${((100 * each) / total).toFixed(1)}%"></i>`,
  );
  return markup`<tr><th scope="row">${name}</th><td class="bar"><div>${bars}</div></td><td class="size">${formatNumber(tokens)}</td><td class="size share">${shareOf(tokens, total)}</td></tr>`;
}

function byKind({ kinds, tokens: total }: Figures): Markup {
  const rows = kinds.map(({ kind, tokens }) =>
    barRow(markup`<i class="dot ${kind}"></i>${KINDS[kind]}`, [[kind, tokens]], total),
  );
  return markup`<section class="card"><h2>Tokens by kind</h2><table>${rows}</table></section>`;
}

function byTool({ tools, tokens: total }: Figures): Markup | false {
  const rows = tools.map((tool) =>
    barRow(
      markup`${tool.name} <small>×${formatNumber(tool.calls)}</small>`,
      [
        ["calls", tool.inputTokens],
        ["results", tool.outputTokens],
      ],
      total,
    ),
  );
  const rest = tools.slice(TOOLS_SHOWN);
  const restTokens = rest.reduce((sum, tool) => sum + toolTokens(tool), 0);
  const more = markup`<details class="more"><summary>${countOf(rest.length, "more tool")}, ${countOf(restTokens, "token")}</summary><table>${rows.slice(TOOLS_SHOWN)}</table></details>`;
  return (
    tools.length > 0 &&
    markup`<section class="card"><h2>Tokens by tool</h2><table>${rows.slice(0, TOOLS_SHOWN)}</table>${rest.length > 0 && more}</section>`
  );
}

function largest({ largest }: Figures): Markup {
  const rows = largest.map(
    (item) =>
      markup`<li class="line"><span class="index">${item.index !== undefined && link(item.index)}</span><span class="label"><i class="dot ${item.kind}"></i>${labelOf(item)}</span><span class="excerpt">${item.excerpt}</span><span class="size">${formatNumber(item.tokens)}</span></li>`,
  );
  return markup`<section class="card" id="largest"><h2>Largest items</h2><ol>${rows}</ol></section>`;
}

function recapCard(recap: string): Markup {
  return markup`<section class="card" id="recap"><h2>The recap in the last request</h2><pre tabindex="0" role="region" aria-label="Recap">\n${recap}</pre></section>`;
}
