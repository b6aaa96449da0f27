// A pattern as a graph of small instructions, whose paths are all followed at once.
import { unsupported } from "./file.js";
import type { CharacterSet, Pattern } from "./pattern.js";

type Instruction =
  | { type: "match" }
  | { type: "character" | "peek"; set: CharacterSet; next: number }
  /** The earlier way is preferred, as a backtracking matcher would try it first. */
  | { type: "fork"; ways: number[] };

export interface Program {
  start: number;
  /** Every set of characters that it tests. */
  sets: CharacterSet[];
  /** Where each path goes on reading `code`, and whether a match ends just before it. */
  advance: (paths: number[], code: number) => { paths: number[]; isMatch: boolean };
}

const MAX_INSTRUCTIONS = 2000;

function canBeEmpty(pattern: Pattern): boolean {
  switch (pattern.type) {
    case "character":
      return false;
    case "peek":
      return true;
    case "sequence":
      return pattern.parts.every(canBeEmpty);
    case "choice":
      return pattern.parts.some(canBeEmpty);
    case "repeat":
      return pattern.min === 0 || canBeEmpty(pattern.part);
  }
}

export function compileProgram(whole: Pattern, place: string): Program {
  const instructions: Instruction[] = [{ type: "match" }];

  function add(instruction: Instruction): number {
    if (instructions.length === MAX_INSTRUCTIONS) throw unsupported(place, "so large a pattern");
    return instructions.push(instruction) - 1;
  }

  /** The first instruction of `pattern`, whose last ones lead to `next`. */
  function compile(pattern: Pattern, next: number): number {
    switch (pattern.type) {
      case "character":
      case "peek":
        return add({ ...pattern, next });
      case "sequence":
        return pattern.parts.reduceRight((rest, part) => compile(part, rest), next);
      case "choice":
        return add({ type: "fork", ways: pattern.parts.map((part) => compile(part, next)) });
      case "repeat":
        return compileRepeat(pattern, next);
    }
  }

  function compileRepeat(repeat: Extract<Pattern, { type: "repeat" }>, next: number): number {
    const { part, min, max, isLazy } = repeat;
    if (max > 1 && canBeEmpty(part)) throw unsupported(place, "a repeat of what can be empty");
    const isLoop = max === Infinity;
    let first = next;
    for (let optional = isLoop ? 1 : max - min; optional > 0; optional--) {
      const ways: number[] = [];
      const fork = add({ type: "fork", ways });
      const again = compile(part, isLoop ? fork : first);
      ways.push(...(isLazy ? [next, again] : [again, next]));
      first = fork;
    }
    for (let required = min; required > 0; required--) first = compile(part, first);
    return first;
  }

  function advance(from: number[], code: number): ReturnType<Program["advance"]> {
    const paths = new Set<number>();
    const seen = new Set<number>();
    // A match ends the search, since every path that is left is less preferred.
    function reachesMatch(index: number): boolean {
      if (seen.has(index)) return false;
      seen.add(index);
      const instruction = instructions[index]!;
      if (instruction.type === "match") return true;
      if (instruction.type === "fork") return instruction.ways.some(reachesMatch);
      if (instruction.type === "peek")
        return instruction.set(code) && reachesMatch(instruction.next);
      if (code >= 0 && instruction.set(code)) paths.add(instruction.next);
      return false;
    }
    const isMatch = from.some(reachesMatch);
    return { paths: [...paths], isMatch };
  }

  if (canBeEmpty(whole)) throw unsupported(place, "a pattern that can match no text");
  const start = compile(whole, 0);
  const sets = instructions.flatMap((instruction) => ("set" in instruction ? instruction.set : []));
  return { start, sets: [...new Set(sets)], advance };
}
