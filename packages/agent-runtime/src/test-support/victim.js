// Usage: victim.js FOLDER [TURNS]. Once told to go, it resumes the conversation in FOLDER and works
// until it is killed. It notes each acknowledged event and each effect in files of their own.
import { once } from "node:events";
import { appendFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createAgent } from "@windrow/agent-runtime";
import { fileStore } from "@windrow/agent-runtime/node";
import { windrow } from "@windrow/messages";
import { scriptedModel } from "@windrow/model-adapters/testing";

const [folder, turns = Infinity] = process.argv.slice(2);
const note = (file, value) => appendFileSync(join(folder, file), `\n${JSON.stringify(value)}`);

const files = fileStore(join(folder, "store"));
async function append(ref, position, event) {
  const isStored = await files.append(ref, position, event);
  if (isStored) note("acknowledged", [position, event.type, event.at]);
  if (isStored) writeSync(1, `${event.type}\n`);
  return isStored;
}

const agent = createAgent({
  store: { ...files, append },
  maxSteps: 5,
  model: scriptedModel(
    ({ messages }) => {
      if (windrow.check(messages).length > 0) throw new Error("The request is not valid");
      return { text: "So far, so good. ".repeat(30), calls: [{ name: "pay" }, { name: "look" }] };
    },
    { contextWindow: 2500 },
  ),
  summarizer: scriptedModel(() => (writeSync(1, "summary\n"), sleep(3, "Payments were made."))),
  tools: {
    pay: {
      input: { type: "object" },
      run: (_, { idempotencyKey }) => (
        note("payments", idempotencyKey),
        sleep(2, `Paid ${idempotencyKey}`)
      ),
    },
    look: {
      input: { type: "object" },
      repeatable: true,
      run: () => sleep(1, "Nothing new. ".repeat(40)),
    },
  },
});

await once(process.stdin, "data");
try {
  if ((await agent.next("c")).length > 0) await agent.resume("c");
  for (let turn = 0; turn < turns; turn++) await agent.run("c", "Pay the next ones.");
} catch (error) {
  console.error(`${error.code}: ${error.message}`);
  process.exitCode = 1;
}
