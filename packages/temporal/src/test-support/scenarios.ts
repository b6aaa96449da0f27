import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { Worker } from "@temporalio/worker";
import { migrate, postgresStore } from "@windrow/store-postgres";
import { conversationClient } from "@windrow/temporal";
import { expect, onTestFinished } from "vitest";
import { hashOf, loadAgent, markOf, marksIn, openPool, taskFor } from "./load.js";
import { bundle, connectClient, historiesOf, startWorker } from "./temporal.js";

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const ofType = (items, type) => items.filter((item) => item.type === type);
const callOf = ({ owner, step }) => `${owner} ${step}`;
const repeated = (values) => values.length - new Set(values).size;

/** The turn ended once and well, with every step taken once, in order, and every call answered once. */
function expectComplete(ref, events, steps) {
  expect(ofType(events, "end")).toEqual([events.at(-1)]);
  expect(events.at(-1)).toMatchObject({ reason: "stop", text: `Done: ${markOf(ref)}_` });
  expect(ofType(events, "user")).toHaveLength(1);
  const replies = ofType(events, "reply")
    .slice(0, -1)
    .map(({ message }) => message.parts);
  expect(replies.map(([call]) => JSON.parse(call.input).step)).toEqual(
    Array.from({ length: steps }, (_, index) => index + 1),
  );
  const answered = ofType(events, "result").map(({ message }) => message.parts[0].id);
  expect(answered.sort()).toEqual(
    replies
      .flat()
      .map(({ id }) => id)
      .sort(),
  );
  expect(ofType(events, "checkpoint").length).toBeGreaterThan(0);
  expect(repeated(events.map(({ type, step }) => `${type} ${step}`))).toBe(0);
}

/** Runs on servers of its own, since it crashes one. */
async function runChaos(sizes, signal) {
  const folder = mkdtempSync(join(tmpdir(), "windrow-chaos-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const { WINDROW_POSTGRES_URL, WINDROW_TEMPORAL_ADDRESS, WINDROW_SERVERS_SOCKET, ...env } =
    process.env;
  const command = [process.execPath, pathOf("chaos-run.js"), folder, ...sizes.map(String)];
  const args = [pathOf("../../../../scripts/servers.js"), "run", "--", ...command];
  await promisify(execFile)(process.execPath, args, { env, signal, maxBuffer: Infinity });

  const read = (name) => readFileSync(join(folder, name), "utf8");
  const notes = readdirSync(folder)
    .filter((name) => name.endsWith(".jsonl"))
    .flatMap((name) => read(name).split("\n").slice(0, -1))
    .map((line) => JSON.parse(line));
  return { notes, ...JSON.parse(read("run.json")) };
}

export async function survivesChaos({ conversations, steps, kills, signal }) {
  const { notes, logs, faults, seconds } = await runChaos([conversations, steps, kills], signal);
  expect(faults.toSorted()).toEqual([...Array(kills).fill("kill"), "restart"]);
  expect(logs).toHaveLength(conversations);
  for (const { ref, events } of logs) expectComplete(ref, events, steps);

  const stored = new Map(logs.map(({ ref, events }) => [markOf(ref), events]));
  const all = [...stored.values()].flat();
  const acks = ofType(notes, "ack");
  expect(acks.length).toBeGreaterThan(all.length * 0.9);
  const lost = acks.filter(
    ({ owner, position, hash }) => hashOf(stored.get(owner)[position] ?? "") !== hash,
  );
  expect(lost).toEqual([]);
  expect(repeated(acks.map(({ owner, position }) => `${owner} ${position}`))).toBe(0);

  const [charges, reads] = [ofType(notes, "charge"), ofType(notes, "read")];
  const results = ofType(all, "result").map(({ message }) => message.parts[0]);
  const unknown = results.filter(({ isError }) => isError);
  expect(repeated(charges.map(callOf))).toBe(0);
  expect(
    unknown.filter(({ name, output }) => name !== "charge" || !/unknown/.test(output)),
  ).toEqual([]);
  expect(charges.length).toBeGreaterThanOrEqual(ofType(all, "started").length - unknown.length);
  // One key for each call, however often it ran.
  expect(repeated(reads.map(({ key }) => key))).toBe(repeated(reads.map(callOf)));

  const requests = ofType(notes, "request");
  expect(requests.filter(({ marks }) => marks.length !== 1)).toEqual([]);
  for (const { ref, events, listed } of logs) {
    expect(marksIn(events)).toEqual([`${markOf(ref)}_`]);
    expect(listed).toEqual(["c0", "c1", "c2", "c3"]);
  }
  return {
    seconds,
    events: all.length,
    acknowledged: acks.length,
    compactions: ofType(all, "checkpoint").length,
    unsafeCallsRun: charges.length,
    unsafeCallsUnknown: unknown.length,
    safeCallsRepeated: repeated(reads.map(callOf)),
    modelCallsRepeated: requests.length - ofType(all, "reply").length,
  };
}

export async function finishesLongConversation({ steps, ...policy }) {
  const [pool, schema] = [openPool(), `test_${crypto.randomUUID().replaceAll("-", "")}`];
  const client = await connectClient();
  await migrate(pool, { schema });
  const agent = loadAgent(postgresStore(pool, { schema }));
  const stop = await startWorker(agent, { taskQueue: schema });
  onTestFinished(async () => {
    await stop();
    await pool.query(`DROP SCHEMA ${schema} CASCADE`);
    await Promise.all([pool.end(), client.connection.close()]);
  });

  const ref = { tenantId: "t0", conversationId: "c0" };
  const conversations = conversationClient({ agent, client, taskQueue: schema, ...policy });
  const startedAt = Date.now();
  await conversations.start(ref, taskFor(ref, steps));
  const events = [];
  for await (const { event } of conversations.follow(ref)) events.push(event);
  const seconds = (Date.now() - startedAt) / 1000;
  expectComplete(ref, events, steps);

  const histories = await historiesOf(client, await conversations.handle(ref));
  expect(histories.length).toBeGreaterThan(2);
  const replayable = histories.map((history) => ({ workflowId: "long", history }));
  for await (const { error } of Worker.runReplayHistories(
    { workflowBundle: await bundle() },
    replayable,
  )) {
    expect(error).toBeUndefined();
  }
  return {
    seconds,
    events: events.length,
    compactions: ofType(events, "checkpoint").length,
    workflowRuns: histories.length,
    longestHistory: Math.max(...histories.map(({ events }) => events.length)),
  };
}
