import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startStrictServer } from "@windrow/strict-server";
import { onTestFinished } from "vitest";
import { startCommand } from "./command.js";

const INSTALLER = fileURLToPath(new URL("../../../../../scripts/conda.js", import.meta.url));

/** The path of a program from a conda-forge package, which is installed on first use. */
export function condaProgram(spec, program = spec) {
  return join(
    execFileSync(process.execPath, [INSTALLER, spec], { encoding: "utf8" }).trim(),
    program,
  );
}

export async function startStrict(options) {
  const server = await startStrictServer(options);
  onTestFinished(() => server.close());
  return server;
}

export async function startProxy(upstream, args = [], env = {}) {
  const proxy = await startCommand(["--upstream", upstream.url, ...args], env);
  onTestFinished(() => proxy.stop("SIGKILL"));
  return proxy;
}

export function postChat(url, messages, { key = "dummy", model = "local", ...fields } = {}) {
  const headers = { authorization: `Bearer ${key}` };
  const body = JSON.stringify({ model, messages, ...fields });
  return fetch(`${url}/v1/chat/completions`, { method: "POST", headers, body });
}

/** A chat of `turns` questions, in which each message has `mark` in it. */
export function longChat(turns, mark = "the garden") {
  return Array.from({ length: 2 * turns - 1 }, (_, index) =>
    index % 2
      ? {
          role: "assistant",
          content: `Answer ${index} on ${mark}. ${"It needs water and light. ".repeat(20)}`,
        }
      : { role: "user", content: `Question ${index} on ${mark}?` },
  );
}
