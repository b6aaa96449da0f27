import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const INSTALLER = fileURLToPath(new URL("../../../scripts/conda.js", import.meta.url));
const START_TIMEOUT_MS = 60_000;

const node = async (...args: string[]): Promise<string> =>
  (await promisify(execFile)(process.execPath, args)).stdout.trim();

export interface LlamaServer {
  /** `http://127.0.0.1:PORT`, with the three APIs under `/v1`. */
  url: string;
  stop: () => Promise<void>;
}

function findModelTool(): string {
  const data = process.env.WINDROW_DATA;
  const tool = data && resolve(data, "../tools/tiny-gguf.mjs");
  if (tool && existsSync(tool)) return tool;
  throw new Error(
    `Set WINDROW_DATA to a folder that has ../tools/tiny-gguf.mjs (it is ${data ?? "not set"}).`,
  );
}

/** Starts a real llama.cpp server on a tiny model of random weights, installing it on first use. */
export async function startLlamaServer({
  contextWindow,
  chatTemplate,
}: {
  contextWindow: number;
  /** Jinja text, in place of the model's own template, which takes any order of roles. */
  chatTemplate?: string;
}): Promise<LlamaServer> {
  const tool = findModelTool();
  const bin = await node(INSTALLER, "llama.cpp=*=cpu*");
  const folder = await mkdtemp(join(tmpdir(), "windrow-llama-"));
  const model = join(folder, "tiny.gguf");
  try {
    await node(tool, model);
    const template = chatTemplate ? ["--jinja", "--chat-template", chatTemplate] : [];
    return await serve(join(bin, "llama-server"), ["-m", model, ...template], contextWindow);
  } finally {
    // The server has loaded the model by now.
    await rm(folder, { recursive: true, force: true });
  }
}

async function serve(
  program: string,
  model: string[],
  contextWindow: number,
): Promise<LlamaServer> {
  const args = `--host 127.0.0.1 --port 0 -c ${contextWindow} -np 1 -t 1 --offline`.split(" ");
  const child = spawn(program, [...model, ...args], { stdio: ["ignore", "ignore", "pipe"] });
  await once(child, "spawn");
  const exited = once(child, "exit");
  const kill = (): boolean => child.kill("SIGKILL");
  process.once("exit", kill);
  const stop = async (): Promise<void> => {
    process.off("exit", kill);
    kill();
    await exited;
  };

  let log = "";
  child.stderr.on("data", (chunk: Buffer) => (log = (log + chunk.toString()).slice(-20_000)));
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (child.exitCode === null && !child.signalCode && Date.now() < deadline) {
    const url = /listening on (http:\/\/127\.0\.0\.1:\d+)\s/.exec(log)?.[1];
    if (url) return { url, stop };
    await sleep(50);
  }
  await stop();
  throw new Error(`llama-server did not start:\n${log.slice(-2000)}`);
}
