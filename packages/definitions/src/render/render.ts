import type { Values } from "../types.js";
import { applyFills, findInclusions, toCommand } from "./inclusions.js";
import { type Fill, findFills, type Renderable } from "./placeholders.js";

/** Each returns the text to insert, or undefined to leave the marker. A throw rejects the render. */
export interface Includers {
  /** Gets a POSIX shell command, in which the user's arguments are data. */
  shell?: (command: string) => string | undefined | Promise<string | undefined>;
  /** Gets the path as the file wrote it. It may be no file (`@alice`), or one that is off limits. */
  file?: (path: string) => string | undefined | Promise<string | undefined>;
}

/** The body with its own dialect's placeholders filled, in one pass. Runs and reads nothing. */
export function renderDefinition(parsed: Renderable, argumentText = "", vars: Values = {}): string {
  const { fills, suffix } = findFills(parsed, argumentText, vars);
  return applyFills(parsed.body, fills) + suffix;
}

/** `renderDefinition`, with the shell and file inclusions that the body itself holds, in order. */
export async function renderWithInclusions(
  parsed: Renderable,
  argumentText: string,
  { vars = {}, shell, file }: Includers & { vars?: Values },
): Promise<string> {
  const { body, dialect = "claude" } = parsed;
  const { fills, suffix } = findFills(parsed, argumentText, vars);
  let next = 0;
  const fillsBefore = (position: number): Fill[] => {
    const first = next;
    while ((fills[next]?.start ?? Infinity) < position) next++;
    return fills.slice(first, next);
  };

  const made: Fill[][] = [];
  for (const { type, start, end, inner } of findInclusions(body, dialect)) {
    made.push(fillsBefore(start));
    const within = fillsBefore(end);
    let text: string | undefined;
    if (type === "shell") {
      const command = toCommand(body, inner, within);
      if (command) text = await shell?.(command);
    } else if (!within.some((fill) => fill.isArgument)) {
      text = await file?.(applyFills(body, within, ...inner));
    }
    made.push(text === undefined ? within : [{ start, end, text, isArgument: false }]);
  }
  return applyFills(body, [...made.flat(), ...fillsBefore(Infinity)]) + suffix;
}
