import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { Agent, Decision, Outcome, StepEvent, Store } from "@windrow/agent-runtime";
import { fileStore } from "@windrow/agent-runtime/node";

export type TurnEvent = StepEvent | ({ type: "end" } & Outcome);

/** What the demonstration and the chat need of an agent, wherever its steps run. */
export interface Driver {
  run(id: string, input: string, options?: { signal?: AbortSignal }): AsyncIterable<TurnEvent>;
  decide(id: string, callId: string, decision: Decision): Promise<void>;
  resume(id: string, options?: { signal?: AbortSignal }): AsyncIterable<TurnEvent>;
  compact(id: string, options?: Parameters<Agent["compact"]>[1]): ReturnType<Agent["compact"]>;
}

/** Where conversations are kept, and what performs their steps. */
export interface Host {
  store: Store;
  placeOf(id: string): string;
  drive(agent: Agent, use: (driver: Driver) => Promise<boolean>): Promise<boolean>;
}

export function inProcess(folder: string): Host {
  const store = fileStore(folder);
  return {
    store,
    placeOf: (id) => store.pathOf({ tenantId: "local", conversationId: id }),
    drive: (agent, use) => use(agent),
  };
}

/** Temporal's SDK is large, so it is in an app of its own, which is installed only on demand. */
export function runOnTemporal(args: string[]): boolean {
  const script = (name: string): string =>
    fileURLToPath(new URL(`../../../scripts/${name}`, import.meta.url));
  const app = [process.execPath, script("run-app.js"), "example-temporal", ...args];
  const command = [script("servers.js"), "run", "--", ...app];
  return spawnSync(process.execPath, command, { stdio: "inherit" }).status === 0;
}
