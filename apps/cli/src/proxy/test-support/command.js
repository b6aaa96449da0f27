import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const BIN = fileURLToPath(new URL("../../../bin/windrow.js", import.meta.url));

/** Starts the built `windrow proxy` on a free port, and waits for its address. */
export async function startCommand(args, env = {}) {
  const child = spawn(process.execPath, [BIN, "proxy", "--port", "0", ...args], { env });
  const ended = Promise.all([once(child, "exit"), text(child.stderr)]).then(
    ([[status], stderr]) => ({ status, stderr }),
  );
  const failed = ended.then(({ stderr }) => Promise.reject(new Error(stderr)));
  const [printed] = await Promise.race([once(child.stdout, "data"), failed]);
  return {
    url: /http:\S+/.exec(printed)[0],
    printed: String(printed),
    ended,
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return ended;
    },
  };
}

/** The share of the strict server's requests that begin with the whole of the one before. */
export function shareExtending(requests) {
  const unmarked = (key, value) => (key === "cacheMark" ? undefined : value);
  const texts = requests.map(({ steps }) => JSON.stringify(steps, unmarked).slice(0, -1));
  return (
    texts.slice(1).filter((each, index) => each.startsWith(texts[index])).length /
    (texts.length - 1)
  );
}
