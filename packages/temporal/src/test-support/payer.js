// An agent that pays twice, each time after an approval. The second payment kills its process.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { createAgent, PENDING } from "@windrow/agent-runtime";
import { fileStore } from "@windrow/agent-runtime/node";
import { scriptedModel } from "@windrow/model-adapters/testing";
import { postgresStore } from "@windrow/store-postgres";

export function payer(folder, pool) {
  const note = (line) => appendFileSync(join(folder, "notes"), `${line}\n`);
  function reply({ messages }) {
    const results = messages
      .filter(({ role }) => role === "tool")
      .map(({ parts }) => parts[0].output);
    const amount = results.length + 1;
    return amount > 2 ? results.join(" | ") : { calls: [{ name: "pay", input: { amount } }] };
  }
  function run({ amount }) {
    note(`paid ${amount}`);
    if (amount === 2) process.kill(process.pid, "SIGKILL");
    return "Paid.";
  }
  return createAgent({
    model: scriptedModel(reply),
    store: pool ? postgresStore(pool) : fileStore(folder),
    tools: { pay: { input: { type: "object" }, repeatable: true, run } },
    approve: ({ input }) => (note(`asked ${input.amount}`), PENDING),
  });
}
