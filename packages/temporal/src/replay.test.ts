import { readdirSync, readFileSync } from "node:fs";
import { Worker } from "@temporalio/worker";
import { expect, test } from "vitest";
import { bundle } from "./test-support/temporal.js";

const folder = new URL("../fixtures/", import.meta.url);
const read = (name) => readFileSync(new URL(name, folder), "utf8");

async function replay(recording) {
  const histories = Object.entries(JSON.parse(recording)).map(([workflowId, history]) => ({
    workflowId,
    history,
  }));
  const errors = {};
  const options = { workflowBundle: await bundle() };
  for await (const { workflowId, error } of Worker.runReplayHistories(options, histories)) {
    errors[workflowId] = error?.name ?? null;
  }
  return errors;
}

test.each(readdirSync(folder))("the histories in %s replay", async (name) => {
  const errors = Object.entries(await replay(read(name)));
  expect(errors.length).toBeGreaterThanOrEqual(5);
  expect(errors.filter(([, error]) => error)).toEqual([]);
});

test("a history that this workflow would not have made does not", async () => {
  const errors = await replay(read("version-1.json").replaceAll("windrowFail", "windrowOther"));
  expect(errors["failed, run 1"]).toBe("DeterminismViolationError");
});
