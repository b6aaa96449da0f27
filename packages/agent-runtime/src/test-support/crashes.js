import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { expect, onTestFinished } from "vitest";
import { fileStore } from "../node.js";
import { local, ofType, tempFolder } from "./helpers.js";

export const VICTIM = fileURLToPath(new URL("victim.js", import.meta.url));

function start(...args) {
  const child = spawn(process.execPath, [VICTIM, ...args], { stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  return { child, closed: once(child, "close") };
}

export async function finish(folder, turns) {
  const { child, closed } = start(folder, turns);
  child.stdin.end("go");
  child.stdout.resume();
  expect(await closed).toEqual([0, null]);
}

/** Checks the log against what the processes noted, and returns it. */
export async function audit(folder) {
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

/** Kills the process `kills` times. No acknowledged event is lost, and no unsafe call repeated. */
export async function survivesKills(kills) {
  const folder = tempFolder();
  const moments = fc.sample(fc.noBias(fc.tuple(fc.nat(12), fc.nat(4))), kills);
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
}
