import { safeText } from "../../terminal.js";

/** HTML that is ready for the page. Only `markup` makes it, so any other string is escaped. */
export interface Markup {
  readonly html: string;
}

type Content = Markup | string | number | false | undefined | Content[];

/** With the characters that a page would hide, or be turned around by, spelled out. */
export function readable(text: string): string {
  return safeText(text.replaceAll("\r\n", "\n").toWellFormed());
}

function render(content: Content): string {
  if (content === false || content === undefined) return "";
  if (Array.isArray(content)) return content.map(render).join("");
  if (typeof content === "object") return content.html;
  return readable(String(content)).replace(
    /[&<>"']/g,
    (character) => `&#${character.charCodeAt(0)};`,
  );
}

export function markup(template: TemplateStringsArray, ...contents: Content[]): Markup {
  return { html: template.map((piece, index) => piece + render(contents[index])).join("") };
}
