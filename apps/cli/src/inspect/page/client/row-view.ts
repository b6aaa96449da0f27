import type { QuoteFinder } from "../../quotes.js";
import type { NamedItem, Row, RowPhase } from "../data.js";
import type { Piece } from "./compare.js";
import type { Dom } from "./dom.js";
import type { Choice, Model } from "./model.js";
import type { TextView } from "./text-view.js";

export interface RowView {
  drawLine: (row: Row, choice: Choice) => HTMLElement;
  /** In a recap, what it quotes of `source` is marked. */
  drawBody: (row: Row, choice: Choice, source?: Row) => HTMLElement;
}

export interface RowTools {
  dom: Dom;
  model: Model;
  textView: TextView;
  compareTexts: (original: string, sent: string) => Piece[];
  createQuoteFinder: (recap: string) => QuoteFinder;
}

export function createRowView(tools: RowTools): RowView {
  const { dom, model, textView, compareTexts, createQuoteFinder } = tools;
  const { make, button, number, count } = dom;
  const ITEMS_IN_LINE = 3;
  const sum = (items: NamedItem[]): number => items.reduce((all, { tokens }) => all + tokens, 0);
  const badge = ({ state }: RowPhase): HTMLElement =>
    make("span", { class: `state ${state}` }, model.states[state].label);
  const isQuoted = (phase?: RowPhase): boolean => /^(?:quoted|partly)$/.test(phase?.state ?? "");

  let finder: { recap: string; find: QuoteFinder } | undefined;
  function findQuotes({ text, kind }: NamedItem, request: number): ReturnType<QuoteFinder> {
    const recap = model.findRecap(request)?.items[0]?.text ?? "";
    if (finder?.recap !== recap) finder = { recap, find: createQuoteFinder(recap) };
    return finder.find(text, kind === "calls");
  }

  function drawLine(row: Row, { request, show, role, search }: Choice): HTMLElement {
    const phase = model.findPhase(row, request);
    const items = show === "held" ? model.findSent(row, phase) : row.items;
    // What the reader asked for comes first, then the user's words, which are often the shortest.
    const rank = (item: NamedItem): number =>
      (search && model.contains([item], search) ? 4 : 0) +
      (role.split(" ").includes(item.kind) ? 2 : 0) +
      (item.kind === "user" ? 1 : 0);
    const ranked = items.toSorted((a, b) => rank(b) - rank(a) || b.tokens - a.tokens);
    const best = ranked.slice(0, ITEMS_IN_LINE);
    const shown = items.filter((item) => best.includes(item));
    const parts = shown.flatMap(({ kind, name, text }) => [
      make("span", { class: "label" }, make("i", { class: `dot ${kind}` }), name),
      make("span", { class: "excerpt" }, textView.excerpt(text, search)),
    ]);
    const more = items.length - shown.length;
    const size = number(sum(row.items)) + (phase?.sent ? ` → ${number(sum(phase.sent))}` : "");
    return make(
      "summary",
      { class: "line" },
      make(
        "span",
        { class: "index" },
        row.index === undefined ? row.isAdded && "added" : `#${row.index}`,
      ),
      make(
        "span",
        { class: "parts" },
        parts,
        more > 0 && make("small", {}, `and ${number(more)} more`),
      ),
      make("span", { class: "size" }, size),
      model.uncompacted && phase && badge(phase),
    );
  }

  function drawHistory(row: Row, request: number): HTMLElement {
    const phases = row.isAdded ? row.history.slice(0, 1) : row.history;
    const entries = phases.map((phase) => {
      const [first, last] = model.findSpan(row, phase);
      const isCurrent = phase === model.findPhase(row, request);
      const link = `#request=${isCurrent ? request : first}&open=`;
      const span =
        first === last
          ? `Request ${number(first)}`
          : `Requests ${number(first)} to ${number(last)}`;
      return make(
        "li",
        { "aria-current": isCurrent && "true" },
        make("a", { href: link + row.id }, span),
        make("span", {}, row.isAdded ? "added by Windrow" : model.states[phase.state].meaning),
        isQuoted(phase) &&
          make("a", { href: `${link}recap&quotes=${row.id}` }, "See it in the recap"),
      );
    });
    return make("ol", { class: "history", "aria-label": "History" }, entries);
  }

  /** `views` are the ways to show the item, by the name of their button. The first is shown. */
  function drawItem(
    item: NamedItem,
    views: Record<string, Piece[]>,
    note: string,
    search?: RegExp,
  ): HTMLElement {
    const [first = []] = Object.values(views);
    // Whoever opens a recap has come to read it, unless marks lead to a place in it.
    const isWhole = item.kind === "recap" && first.length === 1 && !search;
    let text = textView.draw(first, search, isWhole);
    const isShortened = text.querySelector("button") !== null;
    const choices = Object.entries(views).filter(
      (_, at, all) => at > 0 || all.length > 1 || isShortened,
    );
    const buttons = choices.map(([name, pieces], at) => {
      const choice = button(name, () => {
        text.replaceWith((text = textView.draw(pieces, search, at > 0 || choices.length === 1)));
        for (const each of buttons) each.setAttribute("aria-pressed", String(each === choice));
      });
      choice.setAttribute("aria-pressed", String(at === 0 && choices.length > 1));
      return choice;
    });
    const title = make("span", {}, `${item.name}, ${count(item.tokens, "token")}${note}`);
    return make("div", { class: "item", tabindex: "-1" }, make("p", {}, title, buttons), text);
  }

  /** Each item beside what was sent for it. An edit keeps their order, but may drop or add some. */
  function drawChanges(items: NamedItem[], sent: NamedItem[], search?: RegExp): HTMLElement[] {
    const waiting = [...sent];
    const drawn = items.map((item) => {
      const at = waiting.findIndex(({ kind }) => kind === item.kind);
      const [twin] = at < 0 ? [] : waiting.splice(at, 1);
      const whole = [{ text: item.text }];
      if (twin?.text === item.text)
        return drawItem(item, { "Whole text": whole }, "; sent whole", search);
      const views = {
        Changes: compareTexts(item.text, twin?.text ?? ""),
        "As sent": [{ text: twin?.text ?? "" }],
        "Whole text": whole,
      };
      const note = twin
        ? `; ${number(twin.tokens)} were sent, and the struck text was not`
        : "; not sent";
      return drawItem(item, views, note, search);
    });
    const added = waiting.map((item) =>
      drawItem(item, { "Whole text": [{ text: item.text, tag: "ins" }] }, "; added", search),
    );
    return [...drawn, ...added];
  }

  function drawBody(row: Row, { request, search }: Choice, source?: Row): HTMLElement {
    const phase = model.findPhase(row, request);
    const drawMarked = (item: NamedItem): HTMLElement => {
      const ranges = source
        ? source.items.flatMap((each) =>
            findQuotes(each, request).quotes.flatMap(({ recap }) => recap),
          )
        : isQuoted(phase)
          ? findQuotes(item, request).quotes.map(({ text }) => text)
          : [];
      const note = source
        ? `; what it quotes of #${source.index} is marked`
        : "; the recap quotes the marked text";
      return drawItem(
        item,
        { "Whole text": textView.mark(item.text, ranges) },
        ranges[0] ? note : "",
        search,
      );
    };
    return make(
      "div",
      { class: "body" },
      model.uncompacted && drawHistory(row, request),
      source &&
        make("a", { href: `#request=${request}&open=${source.id}` }, `Back to #${source.index}`),
      phase?.sent ? drawChanges(row.items, phase.sent, search) : row.items.map(drawMarked),
    );
  }

  return { drawLine, drawBody };
}
