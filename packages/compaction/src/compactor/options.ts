import * as z from "zod/mini";
import { positiveInteger } from "../checks.js";
import { checked } from "../errors.js";
import type { OptionKinds } from "../mistakes.js";
import type { CompactOptions } from "../options.js";
import type { CompactorState } from "./state.js";

interface OwnOptions {
  /** What `state()` gave for this conversation. */
  state?: CompactorState | null | undefined;
  /** Lowers the limit to what this window leaves beside `maxOutputTokens`. */
  contextWindow?: number | undefined;
  /** The longest reply that the request asks for. */
  maxOutputTokens?: number | undefined;
  /** Begins the summary as the request nears the limit, so that no request waits for it. */
  summarizeAhead?: boolean | undefined;
  /** Adds to each new user message the removed passages that clearly match it. */
  autoRecall?: boolean | undefined;
  /** Given the state, and awaited, after each call of a long summary. An error is ignored. */
  onState?: ((state: CompactorState) => unknown) | undefined;
}

export interface CompactorOptions<Wire = unknown>
  extends Omit<CompactOptions<Wire, Wire>, "trustRecap" | "force">, OwnOptions {}

/** What may differ from one request to the next. */
export type StepOptions<Wire = unknown> = Partial<
  Pick<
    CompactorOptions<Wire> & Pick<CompactOptions, "force">,
    | "maxTokens"
    | "contextWindow"
    | "maxOutputTokens"
    | "system"
    | "tools"
    | "summarize"
    | "summarizeInContext"
    | "onState"
    | "canPatch"
    | "force"
    | "signal"
  >
>;

export const OWN_KINDS: OptionKinds<OwnOptions> = {
  state: "other",
  contextWindow: "other",
  maxOutputTokens: "other",
  summarizeAhead: "boolean",
  autoRecall: "boolean",
  onState: "function",
};

const schema = z.object({
  contextWindow: z.optional(positiveInteger),
  maxOutputTokens: z.optional(positiveInteger),
});

export function checkOwnOptions(options: OwnOptions): void {
  checked(schema, options, "options");
}
