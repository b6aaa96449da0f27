import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { modelFromId } from "@windrow/model-adapters";
import { createExampleAgent } from "./agent.js";
import { chat } from "./chat.js";
import { demonstrate } from "./demo.js";
import { inProcess, runOnTemporal, type Host } from "./host.js";
import { demoModel } from "./script.js";
import { explain, say } from "./terminal.js";

export type { Driver, Host, TurnEvent } from "./host.js";

const REPOSITORY = fileURLToPath(new URL("../../..", import.meta.url));

const HELP = `Usage: npm start -- [FOLDER] [OPTIONS]

An agent that reads the code in FOLDER, by default this repository.
With no --model, a scripted model plays a demonstration.

  --model PROVIDER/ID   chat with a real model; its key is read from the environment
  --base-url URL        where that model is served
  --context-window N    its window in tokens, if it is not a well-known model
  --conversation ID     with --model: go on with an earlier conversation
  --store FOLDER        where conversations and notes are kept (default: .cache/conversations)
  --temporal            run on PostgreSQL and Temporal, which it starts (needs micromamba)`;

const text = { type: "string" } as const;
const OPTIONS = {
  model: text,
  "base-url": text,
  "context-window": text,
  conversation: text,
  store: text,
  temporal: { type: "boolean" },
  help: { type: "boolean", short: "h" },
} as const;

export async function main(args: string[], host?: Host): Promise<number> {
  try {
    return (await start(args, host)) ? 0 : 1;
  } catch (error) {
    explain(error);
    return 1;
  }
}

async function start(args: string[], given?: Host): Promise<boolean> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  if (values.help) {
    say(HELP);
    return true;
  }
  if (positionals.length > 1) throw new Error(`Give one folder.\n\n${HELP}`);
  const folder = resolve(positionals[0] ?? REPOSITORY);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`${folder} is not a folder.`);
  }
  const { model: modelId, "base-url": baseUrl, "context-window": window, conversation } = values;
  if (!modelId && (baseUrl ?? window ?? conversation)) {
    throw new Error("--base-url, --context-window and --conversation need --model.");
  }
  if (window && !/^[1-9]\d*$/.test(window)) {
    throw new Error(`--context-window must be a whole number, such as 32000, not ${window}.`);
  }
  if (values.temporal && values.store) {
    throw new Error("With --temporal, conversations are kept in PostgreSQL. Leave out --store.");
  }
  if (values.temporal && !given) return runOnTemporal(args);

  const contextWindow = window ? Number(window) : undefined;
  const kept = values.store ?? join(REPOSITORY, ".cache", "conversations");
  const host = given ?? inProcess(kept);
  const script = demoModel();
  const agent = await createExampleAgent({
    folder,
    notes: join(kept, "notes.txt"),
    store: host.store,
    ...(modelId
      ? { model: modelFromId(modelId, { env: process.env, baseUrl, contextWindow }) }
      : { model: script, summarizer: false }),
  });

  const id = conversation ?? crypto.randomUUID().slice(0, 8);
  const isWell = await host.drive(agent, (driver) =>
    modelId ? chat(driver, id) : demonstrate(driver, script, id, folder),
  );
  say(`\nConversation ${id} is in ${host.placeOf(id)}`, "dim");
  return isWell;
}
