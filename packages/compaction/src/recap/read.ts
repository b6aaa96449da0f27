import type { Message } from "@windrow/messages";
import { noFacts, type Facts } from "../read/facts.js";
import { ROOT_TAG, type Recap } from "./layout.js";
import { readVersion1 } from "./read-version-1.js";
import { readVersion2 } from "./read-version-2.js";

const HEADER = new RegExp(`^<${ROOT_TAG} version=([12]) messages=(\\d+)>\\n(?:[A-Z][^<\\n]*\\n)?`);
const FOOTER = `</${ROOT_TAG}>`;
/** A recap stores order and not time, so an entry and a file are each taken for this many steps. */
const STEPS = { event: 0.7, file: 3 };

/** The text of `message`, if it claims to be a recap. */
export function claimedRecap({ role, parts }: Message): string | undefined {
  const [part] = parts;
  if (role !== "user" || parts.length !== 1 || part?.type !== "text") return undefined;
  return part.text.trimStart().startsWith(`<${ROOT_TAG}`) ? part.text : undefined;
}

function placeInTime({ events, files }: Facts): void {
  for (const [index, event] of events.entries()) event.at = (index - events.length) * STEPS.event;
  for (const [index, file] of files.entries()) {
    const at = (index - files.length) * STEPS.file;
    file.touches = [{ at, isEdit: file.status === "changed" }];
    for (const line of file.lines) line.at = at;
  }
}

/** A recap of any released version, or `undefined` unless all of `stored` parses. */
export function readRecap(stored: string): Recap | undefined {
  // A store that converts line ends has converted the header's too.
  const converted = /^[^\n]*\r\n/.test(stored.trim());
  const whole = converted ? stored.trim().replaceAll("\r\n", "\n") : stored.trim();
  const [header, version, folded] = HEADER.exec(whole) ?? [];
  if (!header || !whole.endsWith(`\n${FOOTER}`)) return undefined;
  const recap = (version === "1" ? readVersion1 : readVersion2)(
    whole.slice(header.length, -FOOTER.length),
    Number(folded),
  );
  if (recap) placeInTime(recap.facts);
  return recap;
}

/** A recap that holds nothing but `text`, which claims to be a recap and cannot be read as one. */
export function carriedRecap(text: string): Recap {
  return {
    folded: 0,
    facts: { ...noFacts(), events: [{ type: "said", by: "unreadable-recap", text, at: 0 }] },
  };
}
