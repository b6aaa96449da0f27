import type { Kind } from "../../items.js";
import type { createQuoteFinder } from "../../quotes.js";
import type { PageData, Row } from "../data.js";
import type { compareTexts } from "./compare.js";
import type { createDom } from "./dom.js";
import type { createList } from "./list.js";
import type { Choice, createModel } from "./model.js";
import type { createRowView } from "./row-view.js";
import type { createTextView } from "./text-view.js";

export interface Modules {
  compareTexts: typeof compareTexts;
  createDom: typeof createDom;
  createList: typeof createList;
  createModel: typeof createModel;
  createQuoteFinder: typeof createQuoteFinder;
  createRowView: typeof createRowView;
  createTextView: typeof createTextView;
}

/** Joins the controls, the chart and the links to the list. */
export function start(modules: Modules): void {
  const dom = modules.createDom();
  const { find, make, number, count } = dom;
  const model = modules.createModel(JSON.parse(find("data").textContent ?? "") as PageData);
  const rowView = modules.createRowView({
    ...modules,
    dom,
    model,
    textView: modules.createTextView(dom),
  });
  const list = modules.createList(dom, model, rowView);
  const total = model.requests.length;
  const slider = find<HTMLInputElement>("slider");
  const requestField = find<HTMLInputElement>("request");
  const searchField = find<HTMLInputElement>("search");
  const roleMenu = find<HTMLSelectElement>("role");
  const showMenu = find<HTMLSelectElement>("show");
  const choice: Choice = { request: total, show: "all", role: "", search: undefined };

  const roles = {
    "": "Any",
    "system definitions": "System and tools",
    user: "User",
    "assistant reasoning calls": "Assistant",
    results: "Tool",
  };
  const shows = [
    ["all", "All messages so far"],
    ["held", "What the request held"],
    ...Object.entries(model.states).map(([state, { label }]) => [state, `Only: ${label}`]),
  ];
  roleMenu.append(...Object.entries(roles).map(([value, text]) => new Option(text, value)));
  showMenu.append(...shows.map(([value, text]) => new Option(text, value)));

  function drawChart(request: number): void {
    const { tokens = 0, after = 0, kinds = {} } = model.requests[request - 1] ?? {};
    const whole = model.uncompacted?.[request - 1] ?? tokens;
    const without = whole === tokens ? "" : ` (${number(whole)} without compaction)`;
    const text = `Request ${number(request)} of ${number(total)}, after #${after - 1}: ${count(tokens, "token")}${without}.`;
    const link = make("a", { href: `#request=${request}&show=held` }, "See what it held");
    find("readout").replaceChildren(`${text} `, link);
    find("chart").style.setProperty("--at", `${(100 * (request - 0.5)) / total}%`);
    slider.value = String(request);
    slider.setAttribute("aria-valuetext", text);
    for (const value of document.querySelectorAll<HTMLElement>("[data-kind]")) {
      value.textContent = number(kinds[value.dataset.kind as Kind] ?? 0);
    }
    const compactions = [...document.querySelectorAll<HTMLElement>("[data-request]")];
    const current = compactions.findLast(({ dataset }) => Number(dataset.request) <= request);
    for (const each of compactions) each.ariaCurrent = each === current ? "true" : null;
  }

  function choose(changes: Partial<Choice>, target?: Row, source?: Row): void {
    Object.assign(choice, changes);
    choice.request = Math.min(total, Math.max(1, Math.round(choice.request) || 1));
    if (document.activeElement !== requestField) requestField.value = String(choice.request);
    if (!choice.search) searchField.value = "";
    [roleMenu.value, showMenu.value] = [choice.role, choice.show];
    drawChart(choice.request);
    list.draw({ ...choice }, target, source);
  }

  /** A link names any of: a request, what to show, a row to open, its item, and whose quotes to mark. */
  function follow(): void {
    const link = new URLSearchParams(location.hash.slice(1));
    if (!link.has("request") && !link.has("open")) return;
    const findRow = (name: string): Row | undefined =>
      model.rows.find(({ id }) => id === link.get(name));
    const wanted = Math.min(total, Number(link.get("request") ?? choice.request));
    const target = link.get("open") === "recap" ? model.findRecap(wanted) : findRow("open");
    const request = Math.max(wanted, target?.history[0]?.from ?? 1);
    const next = { ...choice, request, show: link.get("show") === "held" ? "held" : choice.show };
    const isHidden = target && !list.isListed(target, next);
    choose(
      isHidden ? { request, show: "all", role: "", search: undefined } : next,
      target,
      findRow("quotes"),
    );

    const row = target && find<HTMLElement | null>(target.id);
    const item = row?.querySelectorAll<HTMLElement>(".item")[Number(link.get("item") ?? NaN)];
    const quote = link.has("quotes") ? row?.querySelector("ins") : undefined;
    const place = item ?? row ?? find<HTMLElement>("messages");
    (item ?? place.querySelector<HTMLElement>("summary, h2"))?.focus({ preventScroll: true });
    place.scrollIntoView();
    quote?.scrollIntoView({ block: "nearest" });
  }

  slider.oninput = () => choose({ request: slider.valueAsNumber });
  requestField.oninput = () =>
    requestField.value && choose({ request: requestField.valueAsNumber });
  requestField.onblur = () => (requestField.value = String(choice.request));
  roleMenu.onchange = () => choose({ role: roleMenu.value });
  showMenu.onchange = () => choose({ show: showMenu.value });
  searchField.oninput = () => {
    const literal = searchField.value.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&");
    choose({ search: literal ? new RegExp(literal, "iu") : undefined });
  };
  for (const plot of document.querySelectorAll<HTMLElement>(".plot")) {
    const pick = ({ clientX }: MouseEvent): void => {
      const { left, width } = plot.getBoundingClientRect();
      const request = Math.ceil((total * (clientX - left)) / width);
      if (request !== choice.request) choose({ request });
    };
    plot.onclick = pick;
    plot.onpointermove = (event) => event.buttons === 1 && pick(event);
  }
  addEventListener("hashchange", follow);
  // A link to where the address already points changes nothing by itself.
  addEventListener("click", ({ target }) => {
    if ((target as Element).closest("a")?.hash === location.hash) follow();
  });

  choose({});
  follow();
}
