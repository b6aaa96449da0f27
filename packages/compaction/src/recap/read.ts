import type { Message } from "@windrow/messages";
import { emptyLedger, LISTS, type Request } from "../read/ledger.js";
import { escape, LIST_TAGS, ROOT_TAG, unescape, VERSION, type Recap } from "./layout.js";

const HEADER = new RegExp(`^<${ROOT_TAG} version=${VERSION} messages=(\\d+)>\\n(?:[^<\\n]+\\n)?`);
const FOOTER = `</${ROOT_TAG}>`;
const OPENING = /<([a-z-]+)(?: (answered|open)| older-omitted=(\d+))?(\/?)>/y;

interface Section {
  tag: string;
  status: Request["status"] | undefined;
  omitted: number;
  text: string;
}

/** The text of `message`, if it claims to be a recap. */
export function claimedRecap({ role, parts }: Message): string | undefined {
  const [part] = parts;
  if (role !== "user" || parts.length !== 1 || part?.type !== "text") return undefined;
  return part.text.trimStart().startsWith(`<${ROOT_TAG}`) ? part.text : undefined;
}

function sectionsOf(body: string): Section[] | undefined {
  const sections: Section[] = [];
  for (let at = 0; at < body.length;) {
    OPENING.lastIndex = at;
    const [opening, tag = "", status, omitted = 0, empty] = OPENING.exec(body) ?? [];
    if (!opening) return undefined;
    const start = at + opening.length;
    const closing = empty ? "\n" : `</${tag}>\n`;
    const end = empty ? start : body.indexOf(closing, start);
    if (end === -1 || !body.startsWith(closing, end)) return undefined;
    const text = unescape(body.slice(start, end));
    // A bare tag inside a section means that the section's own end is missing.
    if (escape(text) !== body.slice(start, end).toWellFormed()) return undefined;
    sections.push({ tag, status: status as Section["status"], omitted: Number(omitted), text });
    at = end + closing.length;
  }
  return sections;
}

/** What `writeRecap` wrote, or `undefined` unless all of `stored` parses. */
export function readRecap(stored: string): Recap | undefined {
  // A store that converts line ends has converted the header's too.
  const converted = /^[^\n]*\r\n/.test(stored.trim());
  const whole = converted ? stored.trim().replaceAll("\r\n", "\n") : stored.trim();
  const header = HEADER.exec(whole);
  const sections =
    header && whole.endsWith(FOOTER) && sectionsOf(whole.slice(header[0].length, -FOOTER.length));
  if (!sections) return undefined;

  const ledger = emptyLedger();
  const recap: Recap = { folded: Number(header[1]), ledger };
  for (const { tag, status, omitted, text } of sections) {
    const list = LISTS.find((name) => LIST_TAGS[name] === tag);
    if (list) {
      ledger.lists[list] = text.split("\n").filter(Boolean);
      if (omitted > 0) ledger.omitted[list] = omitted;
    } else if (tag === "user" && status) {
      ledger.requests.push({ text, status, question: ledger.question });
      ledger.question = undefined;
    } else if (tag === "unreadable-recap") ledger.requests.push({ text, status: "carried" });
    else if (tag === "assistant-asked") ledger.question = text;
    else if (tag === "user-messages") ledger.omitted.requests = omitted;
    else if (tag === "model-summary") recap.summary = text;
    else return undefined;
  }
  return recap;
}

/** A recap that holds nothing but `text`, which claims to be a recap and cannot be read as one. */
export function carriedRecap(text: string): Recap {
  return { folded: 0, ledger: { ...emptyLedger(), requests: [{ text, status: "carried" }] } };
}
