import type { Summarize, SummarizeInContext } from "@windrow/compaction";
import { isMistypedSwitch, type SharedOptions } from "./options.js";
import type { Outgoing } from "./thinking.js";

export type SummarizeOptions = Parameters<Summarize>[1];

/** How a framework asks a model for a summary. */
export interface Summarizers<M, Model> {
  /** With a prompt alone. Without a `model`, the loop's own is asked. */
  apart: (model: Model | undefined) => Summarize;
  /** With the loop's own request, cut short and extended. Absent where that could run a tool. */
  inContext?: ((request: Outgoing<M>, options: SummarizeOptions) => Promise<string>) | undefined;
}

/** The compactor's options for the caller's `summarize`. */
export function chooseSummarizers<M, Model>(
  summarize: SharedOptions<M, Model>["summarize"],
  { apart, inContext }: Summarizers<M, Model>,
  { fit, replyLimit }: { fit: (request: Outgoing<M>) => Outgoing<M>; replyLimit: unknown },
): { summarize?: Summarize; summarizeInContext?: SummarizeInContext<M> } {
  if (typeof summarize === "function") return { summarize: summarize as Summarize };
  if (!summarize || isMistypedSwitch(summarize)) return {};
  if (summarize !== true) return { summarize: apart(summarize) };
  if (!inContext) return { summarize: apart(undefined) };
  return {
    summarize: apart(undefined),
    // It keeps the loop's limit on the reply, which is all that the window has room for.
    async summarizeInContext(messages, { requestPatch, ...options }) {
      let written = 0;
      const onUsage: SummarizeOptions["onUsage"] = (usage) => {
        written = usage.outputTokens;
        options.onUsage?.(usage);
      };
      const text = await inContext(fit({ messages, requestPatch }), { ...options, onUsage });
      const limit = Number(replyLimit);
      const isCut = limit > 0 && limit < options.maxTokens && written >= limit;
      if (isCut) throw new Error("The loop's limit on a reply cut the summary short.");
      return text;
    },
  };
}

/** What a framework's reply comes to. */
interface Reply {
  text: string;
  hasCalls?: boolean;
  isRefused?: boolean;
  inputTokens: number | undefined;
  outputTokens: number | undefined;
}

/** The summary in a reply, whose cost goes to the receipt either way. */
export function readSummary(reply: Reply, { onUsage }: SummarizeOptions): string {
  const { inputTokens, outputTokens = 0 } = reply;
  if (inputTokens) onUsage?.({ inputTokens, outputTokens });
  if (reply.isRefused) throw new Error("The model refused to summarise.");
  if (reply.hasCalls) throw new Error("The model called a tool in place of summarising.");
  return reply.text;
}
