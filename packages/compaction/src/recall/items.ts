import type { MediaPart, Message, Part } from "@windrow/messages";
import { noteInMask, referenceTo, referenceToMedia } from "../markers.js";
import { attachedText, opaqueText, wholeOutput } from "../opaque.js";
import { callsByResult } from "../read/exchanges.js";
import { head, oneLine } from "../text.js";

export const NO_MATCH = "Nothing in this conversation matches.";
/** A framework may wrap a tool's answer in JSON. */
const OWN_ANSWER =
  /^(?:[[{][^<]{0,80})?(?:<recalled (?:ref w\d{9}, )?message \d|Nothing in this conversation matches\.)/;

/** One text of a conversation. */
export interface Item {
  /** The index of its message. */
  message: number;
  /** Whose text it is, such as `user` or `result of read_file`. */
  source: string;
  text: string;
  /** The file that this is the text of. */
  media?: MediaPart | undefined;
  /** A search or its answer, which would match every later search for the same thing. */
  isSearch?: boolean;
}

export const referenceToItem = ({ media, text }: Item): string =>
  media ? referenceToMedia(media) : referenceTo(text);

function fileText(media: MediaPart, owner: string): Omit<Item, "message"> {
  const name = oneLine(media.filename ?? "file", 64);
  const text = attachedText(media) ?? `[${media.mediaType} ${name}: it cannot be shown as text]`;
  return { source: `${name} attached to ${owner}`, text, media };
}

function textsInPart(part: Part, role: string, tool: string): Omit<Item, "message">[] {
  const result = `result of ${tool || "a tool"}`;
  if (part.type === "media") return [fileText(part, `${role} message`)];
  if (part.type === "reasoning") return [{ source: "reasoning", text: part.text }];
  if (part.type === "text") return [{ source: tool ? result : role, text: part.text }];
  if (part.type === "opaque") return [{ source: tool ? result : role, text: opaqueText(part) }];
  const attachments = part.type === "tool-result" ? (part.attachments ?? []) : [];
  return [
    ...("input" in part ? [{ source: `input of ${tool}`, text: part.input }] : []),
    ...("output" in part ? [{ source: result, text: wholeOutput(part) }] : []),
    ...attachments.flatMap((file) => (file.type === "media" ? [fileText(file, result)] : [])),
  ];
}

/** Searches are known by their answers, since the tool may have any name and so may the app's own. */
function findSearches(messages: readonly Message[], calls: Map<Part, object>): Set<object> {
  const answered = new Set(calls.values());
  const newest = messages.findLast(({ role }) => role === "assistant")?.parts ?? [];
  // The call that is being answered has no result yet.
  const searches = new Set<object>(
    newest.filter((part) => part.type === "tool-call" && !answered.has(part)),
  );
  for (const [part, call] of calls) {
    if ("output" in part && OWN_ANSWER.test(head(part.output, 200))) searches.add(part).add(call);
  }
  return searches;
}

/** Every text of `messages` in order, except for masks that keep nothing. */
export function listItems(messages: readonly Message[]): Item[] {
  const calls = callsByResult(messages);
  const searches = findSearches(messages, calls);
  const items: Item[] = [];
  messages.forEach(({ role, parts }, message) => {
    for (const part of parts) {
      const tool = oneLine(calls.get(part)?.name ?? ("name" in part ? (part.name ?? "") : ""), 64);
      for (const { source, text, media } of textsInPart(part, role, tool)) {
        if (text === "" || noteInMask(text) === "") continue;
        items.push({ message, source, text, media, isSearch: searches.has(part) });
      }
    }
  });
  return items;
}
