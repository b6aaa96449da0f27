import type { ServerResponse } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { median, printMachine, printTable } from "../report.js";
import { chatStep, makeHistory, toolStep, type Step } from "./histories.js";
import { KINDS, startRig, type Kind, type Rig } from "./rig.js";

const ROUNDS = 7;
const CHUNKS = 2000;
const PATIENCE_MS = 2000;

interface Load {
  name: string;
  step: Step;
  /** The limit, as a share of the history. */
  share: number;
}

const LOADS: Load[] = [
  { name: "Tool loop that fits", step: toolStep, share: 2 },
  { name: "Tool loop, compacted earlier", step: toolStep, share: 0.8 },
  { name: "Chat, compacted earlier", step: chatStep, share: 0.8 },
];

/** CPU time for each of `histories`, or NaN if one of them was compacted when none should be. */
async function time(rig: Rig, histories: object[][]): Promise<number> {
  const before = await rig.read();
  for (const messages of histories) await (await rig.post({ model: "gpt", messages })).text();
  const after = await rig.read();
  const isSpoilt = histories.length > 1 && after.compactions > before.compactions;
  return isSpoilt ? NaN : (after.cpuMs - before.cpuMs) / histories.length;
}

/** In each round the conversation goes on from the same history, by one short step a request. */
async function measureCpu({ name, step, share }: Load, tokens: number): Promise<string[]> {
  const rigs = await Promise.all(KINDS.map((kind) => startRig(kind, tokens * share)));
  const base = makeHistory(step, tokens);
  const requests = tokens > 100_000 ? 8 : 40;
  const times = rigs.map((): number[] => []);
  for (let round = 0; round <= 2 * ROUNDS; round++) {
    let messages = base;
    const grow = (_: unknown, index: number): object[] =>
      (messages = [...messages, ...step(base.length + round * requests + index, 1)]);
    const histories = round === 0 ? [base] : Array.from({ length: requests }, grow);
    for (const [index, rig] of rigs.entries()) times[index]?.push(await time(rig, histories));
  }
  for (const rig of rigs) rig.stop();

  // The first rounds also pay for the compiler.
  const [bare = NaN, rewriting = NaN, own = NaN] = times.map((all) =>
    median(all.slice(-ROUNDS).filter((each) => !Number.isNaN(each))),
  );
  return [
    name,
    `${tokens / 1000}k`,
    ...[bare, rewriting, own].map((each) => each.toFixed(1)),
    ...[bare, rewriting].map((each) => `${(own / each).toFixed(1)}×`),
    times.at(-1)?.[0]?.toFixed(0) ?? "",
  ];
}

async function compareCpu(): Promise<void> {
  const rows = [];
  for (const tokens of [100_000, 1_000_000]) {
    for (const load of LOADS) rows.push(await measureCpu(load, tokens));
  }
  const times = ["Bare", "Rewriting", "Windrow", "÷ bare", "÷ rewriting", "Windrow's first"];
  printTable("CPU for one request, in ms", ["Request", "Tokens", ...times], rows);
}

/** The upstream sends a chunk only when the client has the last, so a held chunk would stall it. */
async function measureStream(kind: Kind): Promise<string[]> {
  let upstream: ServerResponse | undefined;
  const rig = await startRig(kind, 100_000, (response) => {
    upstream = response.writeHead(200, { "content-type": "text/event-stream" });
    response.flushHeaders();
  });
  const reader = (
    await rig.post({ model: "gpt", stream: true, messages: makeHistory(toolStep, 5000) })
  ).body?.getReader();
  const delays = [];
  for (let index = 0; index < CHUNKS; index++) {
    const delta = index === 0 ? { role: "assistant" } : { content: "word " };
    const start = performance.now();
    upstream?.write(`data: ${JSON.stringify({ choices: [{ delta }] })}\n\n`);
    const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS).unref());
    if (!(await Promise.race([reader?.read(), late]))) break;
    delays.push(performance.now() - start);
  }
  await reader?.cancel();
  rig.stop();
  return [kind, `${delays.length} of ${CHUNKS}`, median(delays).toFixed(2)];
}

async function compareStreams(): Promise<void> {
  const rows = [await measureStream("bare"), await measureStream("windrow")];
  printTable(
    "A stream, chunk by chunk",
    ["Proxy", "Arrived before the next was sent", "Median delay, ms"],
    rows,
  );
}

async function measureMemory(): Promise<void> {
  const rig = await startRig("windrow", 2000);
  const steps = makeHistory(toolStep, 3000).slice(1);
  const rows = [];
  for (let count = 1; count <= 10_000; count++) {
    const messages = [{ role: "user", content: `Look into shop ${count}.` }, ...steps];
    await (await rig.post({ model: "gpt", messages })).text();
    if (count % 2000 > 0) continue;
    // A buffer is freed some time after the collection that finds it unused.
    await rig.read("collect");
    await delay(100);
    const { held, rss, compactions } = await rig.read("collect");
    rows.push([count, compactions, held / 2 ** 20, rss / 2 ** 20].map((value) => value.toFixed(0)));
  }
  rig.stop();
  printTable(
    "Memory, in MB",
    ["Conversations", "Compactions", "Heap and buffers", "Resident"],
    rows,
  );
}

const PARTS = { cpu: compareCpu, stream: compareStreams, memory: measureMemory };
const asked = process.argv.slice(2);
printMachine();
for (const [name, run] of Object.entries(PARTS))
  if (asked.length === 0 || asked.includes(name)) await run();
