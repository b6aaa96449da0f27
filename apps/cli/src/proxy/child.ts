import { once } from "node:events";
import { constants } from "node:os";
import { isatty } from "node:tty";
import spawn from "cross-spawn";
import { UsageError } from "../errors.js";

/** The variables that send each SDK to `proxy`. */
export function baseUrls(proxy: string, upstream: URL): Record<string, string> {
  // OpenAI's base URL holds the version, unless the upstream's already does.
  const openaiUrl = /\/v\d/.test(upstream.pathname) ? proxy : `${proxy}/v1`;
  const openai = { OPENAI_BASE_URL: openaiUrl, OPENAI_API_BASE: openaiUrl };
  const anthropic = { ANTHROPIC_BASE_URL: proxy };
  const gemini = { GOOGLE_GEMINI_BASE_URL: proxy };
  // A program that uses two providers must not send one the other's key.
  switch (upstream.hostname) {
    case "api.openai.com":
      return openai;
    case "api.anthropic.com":
      return anthropic;
    case "generativelanguage.googleapis.com":
      return upstream.pathname.includes("/openai") ? openai : gemini;
    default:
      return { ...openai, ...anthropic, ...gemini, OLLAMA_HOST: proxy };
  }
}

/** Runs a program to its end, and gives its exit status as a shell would. */
export async function runChild(command: string[], proxy: string, upstream: URL): Promise<number> {
  const [program = "", ...args] = command;
  const { WINDROW_STATE, WINDROW_PAGE_TOKEN, ...inherited } = process.env;
  const env = { ...inherited, ...baseUrls(proxy, upstream) };
  const child = spawn(program, args, { env, stdio: "inherit" });
  process.on("SIGTERM", () => child.kill("SIGTERM"));
  // A terminal sends Ctrl-C to the program itself, and a second one could mean more to it.
  process.on("SIGINT", () => isatty(0) || child.kill("SIGINT"));

  const [status, signal] = (await once(child, "exit").catch((cause: NodeJS.ErrnoException) => {
    const reason = cause.code === "ENOENT" ? "there is no such program" : cause.code;
    throw new UsageError(`cannot run ${program}: ${reason}`, { cause });
  })) as [number | null, NodeJS.Signals];
  return status ?? 128 + constants.signals[signal];
}
