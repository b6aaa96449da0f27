import { setTimeout as sleep } from "node:timers/promises";
import { createAgent, tool, type Agent, type Store } from "@windrow/agent-runtime";
import { scriptedModel } from "@windrow/model-adapters/testing";
import { z } from "zod";

/** About 500 tokens. */
const PAGE = "The worker reads the log, performs one step and appends what came of it.\n".repeat(
  30,
);

export interface Workload {
  contextWindow: number;
  latencyMs: number;
}

/** Given a number as its message, it calls a tool that many times, one call to a reply. */
export function countingAgent(store: Store, { contextWindow, latencyMs }: Workload): Agent {
  const model = scriptedModel(
    async ({ messages }) => {
      // The scripted model keeps every request, which would pass for the runtime's memory.
      (model.requests as unknown[]).length = 0;
      if (latencyMs > 0) await sleep(latencyMs);
      const last = messages.at(-1)?.parts[0];
      const left = parseInt(
        last?.type === "tool-result" ? last.output : last?.type === "text" ? last.text : "",
      );
      return left > 0 ? { calls: [{ name: "read", input: { left: left - 1 } }] } : "Done.";
    },
    { contextWindow },
  );
  const read = tool({
    input: z.object({ left: z.number() }),
    repeatable: true,
    run: ({ left }) => `${left}\n${PAGE}`,
  });
  return createAgent({ model, store, tools: { read }, summarizer: false, maxSteps: Infinity });
}
