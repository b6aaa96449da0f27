import { createHash } from "node:crypto";
import { createQuoteFinder } from "../quotes.js";
import { compareTexts } from "./client/compare.js";
import { createDom } from "./client/dom.js";
import { createList } from "./client/list.js";
import { createModel } from "./client/model.js";
import { createRowView } from "./client/row-view.js";
import { start, type Modules } from "./client/start.js";
import { createTextView } from "./client/text-view.js";
import type { PageData } from "./data.js";
import { markup, readable, type Markup } from "./markup.js";

// The script is the source of these functions. So that it needs no bundler, each imports only
// types, and is handed what it uses by `start`.
const MODULES: Modules = {
  compareTexts,
  createDom,
  createList,
  createModel,
  createQuoteFinder,
  createRowView,
  createTextView,
};

const sources = Object.entries(MODULES).map(([name, module]) => `${name}: ${String(module)}`);
const SCRIPT = `(${String(start)})({\n${sources.join(",\n")}\n});`;

/** How a content security policy names this script and no other. */
export const SCRIPT_SOURCE = `'sha256-${createHash("sha256").update(SCRIPT).digest("base64")}'`;

export function renderScripts(data: PageData): Markup {
  const json = JSON.stringify(data, (_, value: unknown) =>
    typeof value === "string" ? readable(value) : value,
  );
  // With no "<" in it, no text can end the element.
  const inert = { html: json.replaceAll("<", "\\u003c") };
  return markup`<script type="application/json" id="data">${inert}</script>
<script type="module">${{ html: SCRIPT }}</script>`;
}
