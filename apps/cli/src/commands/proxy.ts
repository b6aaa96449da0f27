import { Command, InvalidArgumentError, Option } from "commander";
import { parseTokens } from "../numbers.js";
import type { ProxyFlags } from "../proxy/run.js";
import { tokenizerOption } from "../tokenizer.js";

const EXAMPLES = `
Point a client's base URL at the address that it prints. Clients send their own
keys. It compacts OpenAI, Anthropic, Gemini and Ollama conversations, and passes
on all else. Open /windrow/ at that address to watch.

Examples:
  windrow proxy --upstream https://api.anthropic.com
  windrow proxy --upstream http://localhost:11434 --max-tokens 6k
  windrow proxy --upstream https://api.openai.com -- python app.py`;

export function proxyCommand(): Command {
  return new Command("proxy")
    .description("compact any client's requests on their way to the provider")
    .usage("--upstream <url> [options] [-- command...]")
    .argument("[command...]", "a program to run with the SDKs' base URLs set to the proxy")
    .requiredOption("--upstream <url>", "the provider's base URL")
    .option(
      "--max-tokens <n>",
      "the limit on input, such as 32k (default: the model's window)",
      parseTokens,
    )
    .addOption(tokenizerOption())
    .option("--summarize", "also have the model write summaries, at the cost of the client's key")
    .option("--no-auto-recall", "never quote removed passages that match a new user message")
    .option("--port <n>", "0 picks a free one (default: 8484, or 0 with a command)", parsePort)
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--allow-host <name>", "on loopback, also accept this Host; may be repeated", collect)
    .addOption(
      new Option("--state <place>", "a folder or redis:// URL that replicas share").env(
        "WINDROW_STATE",
      ),
    )
    .addOption(
      new Option(
        "--page-token <token>",
        "the password for /windrow/, which off loopback needs one",
      ).env("WINDROW_PAGE_TOKEN"),
    )
    .option("--no-page", "do not serve /windrow/, which shows conversation text")
    .option(
      "--max-body <mb>",
      "the largest conversation request, in megabytes (default: 64)",
      parseMegabytes,
    )
    .option(
      "--memory <mb>",
      "memory for conversations, in megabytes (default: 128)",
      parseMegabytes,
    )
    .option("--quiet", "print no line for a compaction or a warning")
    .addHelpText("after", EXAMPLES)
    .action(async (command: string[], flags: ProxyFlags) => {
      const { runProxy } = await import("../proxy/run.js");
      process.exitCode = await runProxy(flags, command);
    });
}

function collect(name: string, names: string[] = []): string[] {
  return [...names, name];
}

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Give a number from 0 to 65535.");
}

/** In bytes. */
function parseMegabytes(text: string): number {
  const bytes = Math.round(Number(text.replace(/mb?$/i, "")) * 1024 * 1024);
  if (Number.isSafeInteger(bytes) && bytes > 0) return bytes;
  throw new InvalidArgumentError("Give a number of megabytes, such as 64.");
}
