import { randomUUID } from "node:crypto";
import { createAgent, tool } from "@windrow/agent-runtime";
import { scriptedModel } from "@windrow/model-adapters/testing";
import { conversationClient } from "@windrow/temporal";
import { connectClient, historiesOf, startWorker } from "./temporal.js";

export const ref = { tenantId: "acme", conversationId: "ticket" };
export const calls = (...names) => ({ calls: names.map((name) => ({ name })) });
export const toolOf = (run, options) => tool({ input: { type: "object" }, run, ...options });

/** A tool that waits to be released, and says when it was called and when it was aborted. */
export function gate(options) {
  const seen = { contexts: [] };
  const [reached, aborted, released] = ["reach", "abort", "release"].map(
    (name) => new Promise((resolve) => (seen[name] = resolve)),
  );
  const run = (_, context) => {
    seen.contexts.push(context);
    context.signal.addEventListener("abort", seen.abort);
    seen.reach();
    return released.then(() => "released");
  };
  return { ...seen, reached, aborted, tool: toolOf(run, options) };
}

/** An agent, a worker and a client on a task queue of their own. */
export async function openScene({ script, model: settings, policy, worker, ...options }) {
  const model = scriptedModel(script, settings);
  const agent = createAgent({ model, summarizer: false, ...options });
  const [client, taskQueue] = [await connectClient(), `test-${randomUUID()}`];
  const conversations = conversationClient({
    agent,
    client,
    taskQueue,
    pollMs: 20,
    retryDelayMs: 20,
    heartbeatTimeoutMs: 4000,
    ...policy,
  });
  const stops = [];
  const addWorker = async (more) => {
    stops.push(await startWorker(agent, { taskQueue, shutdownGraceTime: 0, ...more }));
    return stops.at(-1);
  };
  return {
    model,
    agent,
    client,
    conversations,
    addWorker,
    stopWorker: worker === false ? undefined : await addWorker(worker),
    histories: async () => historiesOf(client, await conversations.handle(ref)),
    async ask(input) {
      await conversations.start(ref, input);
      return conversations.result(ref);
    },
    async close() {
      await Promise.all(stops.map((stop) => stop()));
      await client.connection.close();
    },
  };
}
