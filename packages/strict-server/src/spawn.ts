import { fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import type { Recorder, Records } from "./records.js";

const BIN = new URL("../bin/strict-server.js", import.meta.url);

export interface SpawnedServer {
  url: string;
  /** A copy of what the server has recorded so far. */
  records: () => Promise<Records & Pick<Recorder, "counts">>;
  close: () => Promise<void>;
}

/**
 * Runs a server in a child process, which ends with this one. `optionsModule` is a JavaScript file
 * whose default export is the server's options, or a function from `args` to them.
 */
export async function spawnStrictServer(
  optionsModule: string | URL,
  args: string[] = [],
): Promise<SpawnedServer> {
  const file = optionsModule instanceof URL ? fileURLToPath(optionsModule) : optionsModule;
  const child = fork(BIN, [file, ...args], {
    execArgv: [],
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  const exited = once(child, "exit");
  const failure = (): Error => new Error(`The strict server for ${file} ended with an error.`);
  async function receive<T>(): Promise<T> {
    const died = exited.then(() => Promise.reject(failure()));
    return ((await Promise.race([once(child, "message"), died])) as [T])[0];
  }

  return {
    url: await receive(),
    records() {
      child.send("records");
      return receive();
    },
    async close() {
      child.kill();
      await exited;
      if (child.exitCode) throw failure();
    },
  };
}
