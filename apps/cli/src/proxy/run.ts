import { InvalidInputError } from "@windrow/compaction";
import { createProxy, type ProxyOptions, type StateStore, type WindrowProxy } from "@windrow/proxy";
import { folderStore, isLoopback, nodeFetch, redisStore, serve } from "@windrow/proxy/node";
import { EXIT, FileError, UsageError } from "../errors.js";
import { printWarning } from "../terminal.js";
import { loadTokenizer } from "../tokenizer.js";
import { runChild } from "./child.js";
import { createLog } from "./log.js";
import { withPages } from "./pages.js";

const DEFAULT_PORT = 8484;

export interface ProxyFlags {
  upstream: string;
  maxTokens?: number;
  tokenizer?: string;
  summarize?: boolean;
  autoRecall: boolean;
  port?: number;
  host: string;
  allowHost?: string[];
  state?: string;
  pageToken?: string;
  page: boolean;
  maxBody?: number;
  memory?: number;
  quiet?: boolean;
}

/** Serves until a signal comes or `command` ends. Gives the exit status. */
export async function runProxy(flags: ProxyFlags, command: string[]): Promise<number> {
  const count = flags.tokenizer === undefined ? undefined : await loadTokenizer(flags.tokenizer);
  const store = flags.state ? await openStore(flags.state) : undefined;
  try {
    const { upstream, maxTokens, summarize, autoRecall } = flags;
    const proxy = createChecked({
      ...{ upstream, maxTokens, summarize, autoRecall, count, store },
      maxBodyBytes: flags.maxBody,
      memoryBytes: flags.memory,
      onEvent: flags.quiet ? undefined : createLog(),
      fetch: nodeFetch(),
    });
    return await listen(proxy, flags, command, count);
  } finally {
    store?.close?.();
  }
}

function createChecked(options: ProxyOptions): WindrowProxy {
  try {
    return createProxy(options);
  } catch (cause) {
    throw InvalidInputError.isInstance(cause)
      ? new UsageError(`--${cause.message}`, { cause })
      : cause;
  }
}

async function openStore(place: string): Promise<StateStore & { close?: () => void }> {
  if (!place.includes("://")) {
    return folderStore(place).catch((cause: NodeJS.ErrnoException) => {
      throw new FileError(`--state: cannot write in the folder ${place} (${cause.code})`, {
        cause,
      });
    });
  }
  // The URL is not quoted, since it may hold a password.
  const store = await redisStore(place.replace(/^valkey/, "redis")).catch((cause: unknown) => {
    throw new UsageError("--state must be a folder, or a URL such as redis://localhost:6379", {
      cause,
    });
  });
  await store.get(["probe"]).catch((error: Error) => {
    printWarning(`Redis does not answer, so state stays in memory until it does: ${error.message}`);
  });
  return store;
}

async function listen(
  proxy: WindrowProxy,
  flags: ProxyFlags,
  command: string[],
  count: ProxyOptions["count"],
): Promise<number> {
  const { host, allowHost = [], port = command.length > 0 ? 0 : DEFAULT_PORT } = flags;
  const upstream = new URL(flags.upstream);
  if (isLoopback(upstream.hostname) && upstream.port === String(port)) {
    throw new UsageError(`--upstream is the proxy's own address. Give the proxy another --port.`);
  }
  const token = flags.pageToken || undefined;
  const hasPage =
    flags.page && (token !== undefined || (isLoopback(host) && allowHost.length === 0));
  const handler = withPages(proxy, { isOn: hasPage, token, count, upstream: upstream.origin });
  const server = await serve(handler, { host, port, allowedHosts: allowHost }).catch(
    (cause: NodeJS.ErrnoException) => {
      const advice =
        cause.code === "EADDRINUSE" ? "it is in use. Choose another --port" : cause.code;
      throw new UsageError(`cannot listen on ${host}, port ${port}: ${advice}.`, { cause });
    },
  );

  // Before the address is out, so that a signal which follows it at once is caught too.
  const ended = command.length > 0 ? undefined : nextSignal();
  const lines = [
    `Listening on ${server.url}`,
    ...(hasPage ? [`Conversations: ${server.url}/windrow/`] : []),
  ];
  // Standard output is the command's own.
  if (ended) process.stdout.write(`${lines.join("\n")}\n`);
  else if (!flags.quiet) process.stderr.write(`${lines.join("\n")}\n`);

  try {
    return await (ended ?? runChild(command, server.url, upstream));
  } finally {
    await server.close(ended ? undefined : 0);
  }
}

/** Resolves at the first signal. A second ends the process without waiting. */
function nextSignal(): Promise<number> {
  return new Promise((resolve) => {
    let isStopping = false;
    // The listener stays on. While a state is being written, write-file-atomic listens too, and it
    // kills the process if it finds that it is the only listener.
    function stop(signal: NodeJS.Signals): void {
      if (isStopping) process.off(signal, stop).kill(process.pid, signal);
      isStopping = true;
      resolve(EXIT.ok);
    }
    process.on("SIGTERM", stop).on("SIGINT", stop);
  });
}
