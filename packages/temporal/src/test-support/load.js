// The agent of the chaos and long runs. Its scripted model keeps nothing between calls, so any worker
// can go on, and it leaves evidence through `note`, outside both servers.
import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { createAgent, tool } from "@windrow/agent-runtime";
import { scriptedModel } from "@windrow/model-adapters/testing";
import pg from "pg";

export const hashOf = (event) => createHash("sha1").update(JSON.stringify(event)).digest("hex");
export const markOf = ({ tenantId, conversationId }) => `owner_${tenantId}_${conversationId}`;
export const marksIn = (value) => [...new Set(JSON.stringify(value).match(/owner_t\d+_c\d+_/g))];
export const taskFor = (ref, steps) => JSON.stringify({ mark: `${markOf(ref)}_`, step: 0, steps });

export function openPool() {
  if (!process.env.WINDROW_POSTGRES_URL) throw new Error("Set WINDROW_POSTGRES_URL.");
  return new pg.Pool({ connectionString: process.env.WINDROW_POSTGRES_URL }).on("error", () => {});
}

/** Each reply calls a safe or an unsafe tool, and each fifth calls both. */
function reply({ messages }) {
  const parts = messages.flatMap((message) => message.parts);
  const last = JSON.parse(
    parts.findLast(({ type }) => type === "tool-call")?.input ?? parts[0].text,
  );
  if (last.step === last.steps) return `Done: ${last.mark}`;
  const input = { ...last, step: last.step + 1 };
  const names = input.step % 5 === 0 ? ["read", "charge"] : [input.step % 2 ? "read" : "charge"];
  return { calls: names.map((name) => ({ name, input })) };
}

export function loadAgent(store, { note = () => {}, toolMs = 0 } = {}) {
  const toolNamed = (name) =>
    tool({
      input: { type: "object" },
      repeatable: name === "read",
      async run({ step }, context) {
        note({ type: name, owner: markOf(context), step, key: context.idempotencyKey });
        await sleep(toolMs);
        return `${markOf(context)}_ ${name} ${step}.\n${"A line that says little.\n".repeat(40)}`;
      },
    });
  const model = scriptedModel(
    (request) => {
      model.requests.length = 0;
      note({ type: "request", marks: marksIn(request.messages) });
      return reply(request);
    },
    { contextWindow: 4000 },
  );
  async function append(ref, position, event) {
    const isStored = await store.append(ref, position, event);
    if (isStored) note({ type: "ack", owner: markOf(ref), position, hash: hashOf(event) });
    return isStored;
  }
  return createAgent({
    model,
    store: { ...store, append },
    tools: { read: toolNamed("read"), charge: toolNamed("charge") },
    summarizer: false,
    maxSteps: Infinity,
  });
}
