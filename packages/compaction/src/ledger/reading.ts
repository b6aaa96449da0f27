import { ruleFor, type Settings } from "../options.js";
import { shapeOf, type Call, type Shape } from "./call-shape.js";
import { isTerminalOutput, outcomeOf, type Result } from "./outcome.js";

/** All that a mask or the ledger takes from one finished call. */
export interface Reading {
  shape: Shape;
  outcome: string;
  /** Whether the result is what a command printed. */
  isPrinted: boolean;
}

// One compaction reads a call up to three times: to mask it, to size the ledger, and to write it.
const readings = new WeakMap<Settings, Map<Result, Reading & { call: Call }>>();

export function readCall(call: Call, result: Result, settings: Settings): Reading {
  const known = readings.get(settings) ?? new Map<Result, Reading & { call: Call }>();
  let reading = known.get(result);
  if (reading?.call !== call) {
    const rule = ruleFor(call.name, settings);
    const shape = shapeOf(call, rule);
    const mayBePrinted = !rule?.describe && (shape.kind === "action" || shape.kind === "lookup");
    const isPrinted =
      shape.kind === "commands" || (mayBePrinted && isTerminalOutput(result.output));
    reading = { call, shape, outcome: outcomeOf(call, shape, result, rule), isPrinted };
    readings.set(settings, known.set(result, reading));
  }
  return reading;
}
