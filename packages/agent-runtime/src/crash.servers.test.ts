import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { audit, finish, survivesKills, VICTIM } from "./test-support/crashes.js";
import { ofType, tempFolder } from "./test-support/helpers.js";

test(
  "40 kills lose no acknowledged event, and repeat no unsafe call",
  () => survivesKills(40),
  600_000,
);

test("two processes on one file repeat no unsafe call", async () => {
  const folder = tempFolder();
  await Promise.all([finish(folder, "6"), finish(folder, "6")]);
  expect(ofType(await audit(folder), "user")).toHaveLength(12);
});

test("a disk with no more room is a clear error, and the run resumes once there is", async () => {
  const folder = tempFolder();
  // The kernel treats a limit on file size as it does a full disk: a short write, then an error.
  const limited = ["-c", 'ulimit -f 40; exec "$@"', "sh", process.execPath, VICTIM, folder];
  const { stderr } = spawnSync("sh", limited, { input: "go", encoding: "utf8" });
  expect(stderr).toMatch(/^disk_full: The disk has no room for .*\.jsonl\. .*resume\.\n$/);
  await finish(folder, "1");
  expect((await audit(folder)).at(-1).type).toBe("end");
});
