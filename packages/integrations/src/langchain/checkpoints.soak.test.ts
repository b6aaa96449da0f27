import { expect, test } from "vitest";
import { runFromCheckpoints } from "../test-support/langchain.js";
import { expectLongRun, startModel } from "../test-support/scenario.js";
// Its runs are all of full length in this mode.
import "./middleware.test.js";

test("runs 200 tool steps from serialised checkpoints, with a new agent at every step", async () => {
  const server = await startModel();
  expect(await runFromCheckpoints(server, 200)).toBe("Done.");
  expectLongRun(server, 200);
});
