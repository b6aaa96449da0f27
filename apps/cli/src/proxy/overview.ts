import type { Conversation } from "@windrow/proxy";
import { markup, type Markup } from "../inspect/page/markup.js";
import { STYLE } from "../inspect/page/style.js";
import { formatNumber } from "../numbers.js";

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
const REFRESH_SECONDS = 5;

const OWN_STYLE = markup`
.live { overflow-x: auto; }
.live table { table-layout: auto; }
.live th, .live td { width: auto; padding: 9px 0 9px 20px; text-align: right; white-space: nowrap; }
.live tr > :first-child { padding-left: 0; text-align: left; }
.live tbody th { min-width: 150px; white-space: normal; }
.live thead th { padding-top: 0; color: var(--soft); font-size: 13px; }
.live tbody tr { border-top: 1px solid var(--rule); }
.live tbody th small { display: block; }
.live .bar div { min-width: 110px; margin-top: 4px; }
`;

/** The page of live conversations. It holds figures and names of models, and no conversation text. */
export function renderOverview(conversations: Conversation[], upstream: string): string {
  const total = (figure: "tokensSent" | "tokensSaved" | "compactions"): number =>
    conversations.reduce((sum, conversation) => sum + conversation[figure], 0);
  const stat = (name: string, value: number): Markup =>
    markup`<div><dt>${name}</dt><dd>${formatNumber(value)}</dd></div>`;
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta http-equiv="refresh" content="${REFRESH_SECONDS}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Conversations · windrow proxy</title>
<style>${STYLE}${OWN_STYLE}</style>
</head>
<body>
<main>
<header>
<div><p>windrow proxy · ${upstream}</p><h1>Conversations</h1></div>
<nav><a href="metrics">Metrics</a></nav>
</header>
<dl class="stats">
${stat("Conversations", conversations.length)}
${stat("Compactions", total("compactions"))}
${stat("Tokens sent", total("tokensSent"))}
${stat("Tokens saved", total("tokensSaved"))}
</dl>
<section class="card live">${conversations.length > 0 ? table(conversations) : markup`<p>No conversation yet. Set a client's base URL to this proxy's address, and it will appear here.</p>`}</section>
<footer>These are the newest conversations of this process. Tokens saved are an estimate, summed over all requests.</footer>
</main>
</body>
</html>
`.html;
}

function table(conversations: Conversation[]): Markup {
  const columns = [
    "Conversation",
    "Last request",
    "Requests",
    "Compactions",
    "Tokens sent",
    "Tokens saved",
    "Last seen",
  ];
  return markup`<table>
<thead><tr>${columns.map((name) => markup`<th scope="col">${name}</th>`)}</tr></thead>
<tbody>${conversations.map(row)}</tbody>
</table>`;
}

function row(conversation: Conversation): Markup {
  const { id, model, api, lastTokens, maxTokens, requests, compactions, tokensSent, tokensSaved } =
    conversation;
  const share = maxTokens && Math.min(100, Math.round((100 * lastTokens) / maxTokens));
  const limit =
    maxTokens !== undefined &&
    markup` <small>of ${formatNumber(maxTokens)}</small><div><i class="recap" style="width: ${share}%"></i></div>`;
  return markup`<tr>
<th scope="row"><a href="conversations/${id}">${model || "No model named"}</a><small>${api} · ${id}</small></th>
<td class="bar">${formatNumber(lastTokens)}${limit}</td>
${[requests, compactions, tokensSent, tokensSaved].map((value) => markup`<td>${formatNumber(value)}</td>`)}
<td>${describeAge(conversation.lastSeen)}</td>
</tr>`;
}

function describeAge(time: Date): string {
  const minutes = Math.floor((Date.now() - time.getTime()) / 60_000);
  if (minutes < 1) return "just now";
  return minutes < 120 ? `${minutes} min ago` : `${Math.floor(minutes / 60)} h ago`;
}
