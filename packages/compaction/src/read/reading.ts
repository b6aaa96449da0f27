import type { Part } from "@windrow/messages";
import type { Settings } from "../options.js";
import { ruleFor } from "../tool-rules.js";
import { callLine, shapeOf, type Call, type Shape } from "./call-shape.js";
import { isTerminalOutput, outcomeOf } from "./outcome.js";
import { resultIn } from "./result.js";

/** All that a mask or the ledger takes from one finished call. */
export interface Reading {
  call: Call;
  shape: Shape;
  /** The call as an entry of the ledger names it. */
  source: string;
  outcome: string;
  /** Whether the result is what a command printed. */
  isPrinted: boolean;
}

const readings = new WeakMap<Part, Reading>();

function sourceOf(call: Call, shape: Shape): string {
  if (shape.kind === "commands") return shape.lines.join(" ; ");
  if (shape.kind === "changed" || shape.kind === "read") {
    return `${shape.kind === "read" ? "reading" : "changing"} ${shape.paths.join(", ")}`;
  }
  return callLine(call);
}

/** Reads `call` and the part that is its `answer`. */
export function readCall(call: Call, answer: Part, settings: Settings): Reading {
  let reading = readings.get(answer);
  if (reading?.call !== call) {
    const result = resultIn(answer);
    const rule = ruleFor(call.name, settings);
    const shape = shapeOf(call, rule);
    const mayBePrinted = !rule?.describe && (shape.kind === "action" || shape.kind === "lookup");
    const isPrinted =
      shape.kind === "commands" || (mayBePrinted && isTerminalOutput(result.output));
    const outcome = outcomeOf(call, shape, result, rule);
    reading = { call, shape, source: sourceOf(call, shape), outcome, isPrinted };
    readings.set(answer, reading);
  }
  return reading;
}
