import { countOf, formatNumber } from "../../numbers.js";
import type { Inspection } from "../inspection.js";
import { excerptOf, labelOf, tokensOf, type Item, type Measured } from "../items.js";
import { FATES, type Fate, type Outcome } from "../replay.js";
import { markup, type Markup } from "./markup.js";

/** A browser lays out only the open batches, and the keyboard steps over the closed ones. */
const BATCH = 100;
/** How many characters of a long text the page holds, from its start and from its end. */
const SHOWN = { head: 1500, tail: 500 };

const MEANINGS: Record<Fate, string> = {
  kept: "sent as it was",
  clipped: "cut to its head, tail and errors, or rid of stale thinking",
  masked: "a result reduced to a line or two",
  folded: "replaced by the recap",
  repaired: "moved, mended or dropped to solve a sequence problem",
};

interface Row {
  index: number;
  message: Measured;
  outcome: Outcome | undefined;
}

const badge = (fate: Fate, text: string = fate): Markup =>
  markup`<span class="fate ${fate}">${text}</span>`;

function fatesIn(rows: Row[]): { fate: Fate; count: string }[] {
  return FATES.flatMap((fate) => {
    const { length } = rows.filter(({ outcome }) => outcome?.fate === fate);
    return length > 0 ? { fate, count: formatNumber(length) } : [];
  });
}

export function renderMessages({ messages, replay }: Inspection): Markup {
  const rows = messages.map((message, index) => ({
    index,
    message,
    outcome: replay?.outcomes[index],
  }));
  const batches = Array.from({ length: Math.ceil(rows.length / BATCH) }, (_, at) =>
    rows.slice(at * BATCH, (at + 1) * BATCH),
  );
  const fates = fatesIn(rows);
  const filter = markup`<fieldset><legend>As they stand in the last request</legend>
<label><input type="radio" name="show" checked> all</label>
${fates.map(({ fate, count }) => markup`<label><input type="radio" name="show" id="show-${fate}"> ${badge(fate, `${count} ${fate}`)} <small>${MEANINGS[fate]}</small></label>`)}
</fieldset>`;
  return markup`<section class="card" id="messages">
<h2>Messages</h2>
${replay && filter}
${batches.length > 1 ? batches.map((batch, at) => renderBatch(batch, at === batches.length - 1)) : rows.map(renderRow)}
</section>`;
}

function renderBatch(rows: Row[], isOpen: boolean): Markup {
  const fates = fatesIn(rows);
  const tokens = tokensOf(rows.map(({ message }) => message));
  return markup`<details class="batch" data-fates="${fates.map(({ fate }) => fate).join(" ")}"${isOpen && " open"}>
<summary><b>#${rows[0]?.index} to #${rows.at(-1)?.index}</b><span class="fates">${fates.map(({ fate, count }) => badge(fate, `${count} ${fate}`))}</span><span class="size">${countOf(tokens, "token")}</span></summary>
${rows.map(renderRow)}</details>`;
}

function renderRow({ index, message, outcome }: Row): Markup {
  const { items, tokens } = message;
  const main = items.reduce((a, b) => (b.tokens > a.tokens ? b : a));
  const sent = outcome?.sent;
  const size = formatNumber(tokens) + (sent ? ` → ${formatNumber(sent.tokens)}` : "");
  // The id is inside the row, so that a link to it opens the row.
  return markup`<details class="row" data-fates="${outcome?.fate}"><summary><span class="index">#${index}</span><span class="label"><i class="dot ${main.kind}"></i>${labelOf(main)}</span><span class="excerpt">${excerptOf(main.text, 120)}</span><span class="size">${size}</span>${outcome && badge(outcome.fate)}</summary><div class="body" id="m${index}"><div>${sent && markup`<h3>In the transcript</h3>`}${items.map(renderItem)}</div>${sent && markup`<div><h3>As sent</h3>${sent.items.map(renderItem)}</div>`}</div></details>
`;
}

function renderItem(item: Item): Markup {
  const { text, tokens } = item;
  const hidden = text.length - SHOWN.head - SHOWN.tail;
  const shown =
    hidden > SHOWN.tail
      ? markup`${text.slice(0, SHOWN.head)}<em>${formatNumber(hidden)} characters are not on this page</em>${text.slice(-SHOWN.tail)}`
      : text;
  // A browser drops the first line break of a pre, which must not be the text's own.
  return markup`<p>${labelOf(item)}, ${countOf(tokens, "token")}</p><pre>\n${shown}</pre>`;
}
