import { countOf, formatNumber } from "../../numbers.js";
import { formatShare, toolTokens, type Figures } from "../figures.js";
import { KINDS, type Kind } from "../items.js";
import type { Replay } from "../replay.js";
import { markup, type Markup } from "./markup.js";

const TOOLS_SHOWN = 7;

export function renderNotices({ problems, warnings }: Figures): Markup {
  const list = (id: string, title: string, items: Markup[]): Markup | false =>
    items.length > 0 &&
    markup`<section class="card notices" id="${id}"><h2>${title}</h2><ul>${items}</ul></section>`;
  return markup`${list(
    "problems",
    "Sequence problems",
    problems.map(
      ({ index, code, detail }) =>
        markup`<li><a href="#open=m${index}">#${index}</a> ${detail} (${code})</li>`,
    ),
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
  return markup`<tr><th scope="row">${name}</th><td class="bar"><div>${bars}</div></td><td class="size">${formatNumber(tokens)}</td><td class="size share">${formatShare(tokens, total)}</td></tr>`;
}

export function renderKinds({ kinds, tokens: total }: Figures): Markup {
  const rows = kinds.map(({ kind, tokens }) =>
    barRow(markup`<i class="dot ${kind}"></i>${KINDS[kind]}`, [[kind, tokens]], total),
  );
  return markup`<section class="card"><h2>Tokens by kind</h2><table>${rows}</table></section>`;
}

export function renderTools({ tools, tokens: total }: Figures): Markup | false {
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

export function renderLargest({ largest }: Figures): Markup {
  const rows = largest.map(({ index, item, kind, name, excerpt, tokens }) => {
    const target = index === undefined ? kind : `m${index}&item=${item}`;
    return markup`<li><a class="line" href="#open=${target}"><span class="index">${index !== undefined && `#${index}`}</span><span class="parts"><span class="label"><i class="dot ${kind}"></i>${name}</span><span class="excerpt">${excerpt}</span></span><span class="size">${formatNumber(tokens)}</span></a></li>`;
  });
  return markup`<section class="card" id="largest"><h2>Largest messages</h2><ol>${rows}</ol></section>`;
}

export function renderCompactions({ compactions, points }: Replay): Markup | false {
  const rows = compactions.map(({ request, tokensBefore, tokensAfter, changes }) => {
    const { clipped = 0, masked = 0, unreasoned = 0, quoted = 0, partly = 0, gone = 0 } = changes;
    const folded = quoted + partly + gone;
    const done = Object.entries({ clipped, masked, folded, "without reasoning": unreasoned })
      .filter(([, count]) => count > 0)
      .map(([what, count]) => `${formatNumber(count)} ${what}`);
    const recap = points[request - 1]?.kinds.recap;
    return markup`<li data-request="${request}"><a href="#request=${request}&show=held">Request ${formatNumber(request)}</a><span>${formatNumber(tokensBefore)} → ${countOf(tokensAfter, "token")}</span><small>${done.join(", ")}</small>${recap ? markup`<a href="#request=${request}&show=held&open=recap">Recap, ${countOf(recap, "token")}</a>` : markup`<small>No recap</small>`}</li>`;
  });
  return (
    rows.length > 0 &&
    markup`<section class="card" id="compactions"><h2>${countOf(rows.length, "compaction")}</h2><ol>${rows}</ol></section>`
  );
}
