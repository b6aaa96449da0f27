import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { fileStore } from "./node.js";
import { local, ofType, tempFolder } from "./test-support/helpers.js";

const VICTIM = fileURLToPath(new URL("test-support/victim.js", import.meta.url));

function start(...args) {
  const child = spawn(process.execPath, [VICTIM, ...args], { stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  return { child, closed: once(child, "close") };
}

async function finish(folder, turns) {
  const { child, closed } = start(folder, turns);
  child.stdin.end("go");
  child.stdout.resume();
  expect(await closed).toEqual([0, null]);
}

/** Checks the log against what the processes noted, and returns it. */
async function audit(folder) {
  const notes = (file) =>
    readFileSync(join(folder, file), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const events = await fileStore(join(folder, "store")).read(local("c"));
  const acknowledged = notes("acknowledged");
  expect(acknowledged.map(([at]) => [at, events[at]?.type, events[at]?.at])).toEqual(acknowledged);
  expect(new Set(acknowledged.map(([at]) => at)).size).toBe(acknowledged.length);
  const payments = notes("payments");
  expect(new Set(payments).size).toBe(payments.length);
  const results = ofType(events, "result");
  expect(new Set(results.map(({ step }) => step)).size).toBe(results.length);
  expect(results).toHaveLength(ofType(events, "reply").length * 2);
  return events;
}

test(
  "100 kills lose no acknowledged event, and repeat no unsafe call",
  { timeout: 600_000 },
  async () => {
    const folder = tempFolder();
    const moments = fc.sample(fc.noBias(fc.tuple(fc.nat(12), fc.nat(4))), 100);
    let inCompaction = 0;
    // The next process loads while this one works.
    let next = start(folder);
    for (const [kill, [lines, delay]] of moments.entries()) {
      const { child, closed } = next;
      next = start(folder);
      child.stdin.write("go");
      const seen = [];
      createInterface(child.stdout).on("line", (line) => {
        seen.push(line);
        const isTime = kill % 4 === 0 ? line === "summary" : seen.length > lines;
        if (isTime) void sleep(delay).then(() => child.kill("SIGKILL"));
      });
      expect(await closed).toEqual([null, "SIGKILL"]);
      if (seen.at(-1) === "summary") inCompaction++;
    }
    await finish(folder, "1");

    const outputs = ofType(await audit(folder), "result").map(({ message }) => message.parts[0]);
    const unknown = outputs.filter(({ output }) => output.includes("outcome is unknown"));
    expect(new Set(unknown.map(({ name }) => name))).toEqual(new Set(["pay"]));
    expect(inCompaction).toBeGreaterThan(0);
  },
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
