// Usage: node ../../scripts/servers.js run -- node scripts/record-histories.js NAME
// Records fixtures/NAME.json, with each path through the workflow. Add one whenever the workflow
// changes, and keep the old ones: users' running workflows look like them.
import { writeFileSync } from "node:fs";
import { historyToJSON } from "@temporalio/common/lib/proto-utils";
import { ModelError } from "@windrow/agent-runtime";
import { calls, gate, openScene, ref, toolOf } from "../src/test-support/scene.js";

const [name] = process.argv.slice(2);
if (!name) throw new Error("Give the recording a name, such as version-2.");

const ENDINGS = {
  async answered({ conversations }, slow) {
    await conversations.start(ref, "One more thing.");
    slow.release();
  },
  interrupted: ({ conversations }) => conversations.cancel(ref),
  cancelled: async ({ conversations }) => (await conversations.handle(ref)).cancel(),
  failed: (_, slow) => slow.release(),
};

const recording = {};
for (const [ending, act] of Object.entries(ENDINGS)) {
  const slow = gate();
  const last = ending === "failed" ? new ModelError("No.", { kind: "auth" }) : "Done.";
  const scene = await openScene({
    script: [calls("slow", "quick"), last],
    tools: { slow: slow.tool, quick: toolOf(() => "") },
    policy: ending === "answered" ? { stepsPerRun: 3 } : {},
    worker: { buildId: name },
  });
  await scene.conversations.start(ref, "Go.");
  await slow.reached;
  await act(scene, slow);
  for (const [run, history] of (await scene.histories()).entries()) {
    recording[`${ending}, run ${run + 1}`] = JSON.parse(historyToJSON(history));
  }
  await scene.close();
}

// A stack trace would hold the paths of the machine that recorded it.
const json = JSON.stringify(recording, (key, value) => (key === "stackTrace" ? undefined : value));
writeFileSync(new URL(`../fixtures/${name}.json`, import.meta.url), `${json}\n`, { flag: "wx" });
