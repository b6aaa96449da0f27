import type { Row } from "../data.js";
import type { Dom } from "./dom.js";
import type { Choice, Model } from "./model.js";
import type { RowView } from "./row-view.js";

export interface List {
  isListed: (row: Row, choice: Choice) => boolean;
  /** Draws the rows that the choice lets through. With a `target`, that row is among them, and open. */
  draw: (choice: Choice, target?: Row, source?: Row) => void;
}

export function createList(dom: Dom, model: Model, rowView: RowView): List {
  const { make, button, find, number, count } = dom;
  /** Only so many rows are in the document at first, however long the transcript is. */
  const PAGE = 150;
  const MOST_SPANS = 8;
  const opened = new Set<Row>();

  const isHeld = (row: Row, request: number): boolean =>
    model.findSent(row, model.findPhase(row, request)).length > 0;

  function isListed(row: Row, { request, show, role, search }: Choice): boolean {
    const phase = model.findPhase(row, request);
    if (!phase || ((row.isAdded || show === "held") && !isHeld(row, request))) return false;
    const sent = model.findSent(row, phase);
    return (
      (show === "all" || show === "held" || (show === phase.state && row.index !== undefined)) &&
      (!role || row.items.some(({ kind }) => role.split(" ").includes(kind))) &&
      (!search ||
        model.contains(sent, search) ||
        (show !== "held" && model.contains(row.items, search)))
    );
  }

  function drawRow(row: Row, choice: Choice, source?: Row): HTMLElement {
    const details = make(
      "details",
      { class: "row", id: row.id },
      rowView.drawLine(row, choice),
    ) as HTMLDetailsElement;
    const fill = (): void => {
      if (!details.open) return void opened.delete(row);
      opened.add(row);
      if (details.children.length === 1) details.append(rowView.drawBody(row, choice, source));
    };
    details.open = opened.has(row);
    fill();
    details.addEventListener("toggle", fill);
    return details;
  }

  /** Answers "when did the model last see this?". */
  function describeHolders(search: RegExp, request: number): (Node | string)[] {
    const spans = model.findHolders(search);
    if (spans.length === 0) return ["No request holds this text."];
    const link = (at: number): Node => make("a", { href: `#request=${at}&show=held` }, number(at));
    const listed = spans
      .slice(-MOST_SPANS)
      .flatMap(([first, last], at) => [
        at > 0 ? ", " : " ",
        link(first),
        ...(last > first ? [" to ", link(last)] : []),
      ]);
    const isHere = spans.some(([first, last]) => first <= request && request <= last);
    return [
      `Request ${number(request)} ${isHere ? "holds" : "does not hold"} this text. Requests that do:`,
      spans.length > MOST_SPANS ? " …" : "",
      ...listed,
      ".",
    ];
  }

  function draw(choice: Choice, target?: Row, source?: Row): void {
    const { request, search } = choice;
    const rows = model.rows.filter((row) => isListed(row, choice));
    const size = count(model.requests[request - 1]?.tokens ?? 0, "token");
    find("status").replaceChildren(
      ...(search ? describeHolders(search, request) : [`Request ${number(request)} has ${size}.`]),
      ` The list has ${count(rows.length, "row")}.`,
    );

    if (target) opened.add(target);
    let first = target ? Math.floor(rows.indexOf(target) / PAGE) * PAGE : 0;
    let end = first + PAGE;
    const drawRows = (from: number, to: number): HTMLElement[] =>
      rows.slice(from, to).map((row) => drawRow(row, choice, row === target ? source : undefined));
    const label = (): void => {
      Object.assign(earlier, {
        hidden: first <= 0,
        textContent: `Show earlier (${number(first)} more)`,
      });
      const left = rows.length - end;
      Object.assign(later, { hidden: left <= 0, textContent: `Show later (${number(left)} more)` });
    };
    const earlier = button("", () => {
      const more = drawRows(first - PAGE, first);
      first -= PAGE;
      earlier.after(...more);
      label();
      more.at(-1)?.querySelector("summary")?.focus();
    });
    const later = button("", () => {
      const more = drawRows(end, (end += PAGE));
      later.before(...more);
      label();
      more[0]?.querySelector("summary")?.focus();
    });
    label();
    find("list").replaceChildren(earlier, ...drawRows(first, end), later);
  }

  return { isListed, draw };
}
