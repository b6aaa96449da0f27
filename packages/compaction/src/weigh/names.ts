// What in a text is a name: an identifier, an id, a part of a path, or a number.
import { hasExtension } from "../read/paths.js";
import { WEIGHTS } from "./weights.js";

/** A whole run of name characters, unless it is a short ordinary word that is not called or in a path. */
const RUN = /\b(?:(?<=\/)|(?![A-Z]?[a-z]{0,8}[^\w.@/(-]))(?<!\w[.@-])\w+(?:[.@-]\w+)*/g;
/** An address or a number. Other dots, but for a file's, part an object from its member. */
const HAS_OWN_DOTS = /@|^v?[\d.-]+$|\.(?:com|org|io|dev|net)$/;
/** What an ordinary word does not have. */
const LOOKS_MADE_UP = /[\d_.@]|[A-Za-z][A-Z]|-.*-|^.{10}/;
/** A count, an amount or a date, which is less likely to be used again than an id. */
const PLAIN_NUMBER = /^(?:\d{1,5}(?:\.\d+)?|\d{4}-\d\d-\w+)$/;
/** It may be a name in code, or only a word of prose. */
const PLAIN_WORD = /^(?:[A-Za-z][a-z]+(?:-[a-z]+)?|[A-Z]+)$/;
const LENGTH = { least: 4, ofPlainWord: 6, most: 120 };

export function findNames(text: string): string[] {
  const names: string[] = [];
  RUN.lastIndex = 0;
  for (let match; (match = RUN.exec(text));) {
    // The letter of an escaped line break is no part of the name after it.
    const index = match.index + (text[match.index - 1] === "\\" && /^[nt]/.test(match[0]) ? 1 : 0);
    const run = match[0].slice(index - match.index);
    if (run.length < 3 || run.length > LENGTH.most) continue;
    const next = text[index + run.length];
    const isInCode = text[index - 1] === "/" || next === "/" || next === "(" || run.includes(".");
    const isWhole = !run.includes(".") || hasExtension(run) || HAS_OWN_DOTS.test(run);
    for (const name of isWhole ? [run] : run.split(".")) {
      const least = PLAIN_WORD.test(name) ? LENGTH.ofPlainWord : LENGTH.least;
      if (name.length >= least ? isInCode || LOOKS_MADE_UP.test(name) : /^\d{3}$/.test(name))
        names.push(name);
    }
  }
  return names;
}

/** 1 for what can only be a name, and less for a number or an ordinary word. */
export function likenessToName(name: string): number {
  if (PLAIN_NUMBER.test(name)) return WEIGHTS.name.number;
  return PLAIN_WORD.test(name) ? WEIGHTS.name.plainWord : 1;
}

/** The ids of records in a call or its result: what a field names as one, and names with digits. */
export function findIds(text: string): string[] {
  const stated = [...text.matchAll(/(?:\bid|_id|Id)=([^\s,)\]}]{3,80})/g)].map(([, id = ""]) => id);
  return stated.concat(
    findNames(text).filter((name) => /\d/.test(name) && !PLAIN_NUMBER.test(name)),
  );
}
