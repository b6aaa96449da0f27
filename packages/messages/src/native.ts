import { fail, type Fields } from "./fields.js";
import type { Message, Native, OpaquePart, Part } from "./message.js";

/** The fields of `wire` that were not `taken`. A null is never taken, so it is written back. */
export function leftover(wire: Fields, ...taken: string[]): Fields | undefined {
  let entries: [string, unknown][] | undefined;
  for (const key of Object.keys(wire)) {
    if (wire[key] == null || !taken.includes(key)) (entries ??= []).push([key, wire[key]]);
  }
  return entries && Object.fromEntries(entries);
}

/** Leftover fields (of the object, and of the one nested in it) and a format's own hints. */
export type Notes<Hints> = {
  [Key in keyof (Hints & Leftovers)]?: (Hints & Leftovers)[Key] | undefined;
};

interface Leftovers {
  rest: Fields;
  inner: Fields;
}

interface Notebook<Hints> {
  /** Stores the notes that are set, if any, in `target.native`. */
  note: <const T extends object>(target: T, notes: Notes<Hints>) => T;
  notesOf: (source: { type?: string; native?: Native } | undefined) => Notes<Hints>;
  opaque: (value: Fields, callId?: unknown) => OpaquePart;
}

const CALLS_AND_RESULTS = new Set<unknown>(["tool_use", "tool_result", "tool-call", "tool-result"]);

/** One format's access to `native`. */
export function notebook<Hints>(format: string): Notebook<Hints> {
  return {
    note(target, notes) {
      let set: Fields | undefined;
      for (const key in notes) {
        const value = (notes as Fields)[key];
        if (value !== undefined && value !== false) (set ??= {})[key] = value;
      }
      if (set) (target as { native?: Native }).native = { [format]: set };
      return target;
    },
    notesOf: (source) => (source?.native?.[format] ?? {}) as Notes<Hints>,
    opaque(value, callId) {
      // Carried unread, another API's call could be parted from its result without anyone noticing.
      if (CALLS_AND_RESULTS.has(value.type)) {
        fail("type", `is ${String(value.type)}, which belongs to another API or another role`);
      }
      return { type: "opaque", format, value, ...(typeof callId === "string" && { callId }) };
    },
  };
}

/** Whether `format` read this message, and so writes it back as one message, as it stands. */
export function isOwn(message: Message | undefined, format: string): boolean {
  return message?.native?.[format] !== undefined;
}

/** Whether `format` read this part, and so can write it as it was. */
export function isOwnPart(part: Part, format: string): boolean {
  return part.type === "opaque" ? part.format === format : part.native?.[format] !== undefined;
}
