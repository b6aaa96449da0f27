import type { Log } from "@windrow/messages/logs";
import type { Counter } from "@windrow/tokens";
import { Command, InvalidArgumentError, Option } from "commander";
import { APIS, type Api } from "../apis.js";
import { FileError, isExpected, UsageError } from "../errors.js";
import { conversationOption, nameOf, readTranscript, type InputFlags } from "../input.js";
import { parseTokens } from "../numbers.js";
import { openOutput, toJson } from "../output.js";
import { describePatch, renderReceipt, type CommandReceipt } from "../receipt.js";
import { findOmissions, outputOf } from "../request.js";
import {
  clearProgress,
  summaryOptions,
  type ModelFlags,
  type SummaryOptions,
} from "../summarizer.js";
import { colorsFor, printWarning, safeText } from "../terminal.js";
import { loadCounter, tokenizerFiles, tokenizerOption } from "../tokenizer.js";

interface Options extends InputFlags, ModelFlags {
  maxTokens?: number;
  to?: Api;
  output?: string;
  recap?: boolean;
  tokenizer?: string;
  json?: boolean;
}

type Limits = SummaryOptions & { maxTokens: number; count: Counter };

interface Result {
  text: string;
  receipt: Omit<CommandReceipt, "file" | "from" | "encoding">;
}

const RECAP_TOKENS = 8000;

const EXAMPLES = `
It reads JSON or JSON Lines of the APIs above; the logs of Claude Code, Codex,
Gemini CLI, Copilot CLI, Cursor, Cline, opencode, Droid, pi, OpenHands, SWE-agent
and mini-swe-agent; the messages of LangChain, the AI SDK's useChat and
OpenTelemetry; and ChatGPT exports, ShareGPT and ATIF.

The result goes to standard output and a receipt to standard error. No model is
called unless you name one. Its key comes from the usual variable, such as
OPENAI_API_KEY.

Examples:
  windrow compact session.jsonl --max-tokens 32k -o smaller.json
  windrow compact rollout.jsonl --max-tokens 100k --to anthropic > request.json
  windrow compact session.jsonl --recap > handover.md
  windrow compact session.jsonl --max-tokens 32k --model anthropic/claude-haiku-5-5
  cat request.json | windrow compact - --max-tokens 8k --json 2> receipt.json`;

export function compactCommand(): Command {
  return new Command("compact")
    .description("make a transcript fit a token limit, with a recap of what was removed")
    .argument("<file>", "the transcript, or - for standard input")
    .option(
      "--max-tokens <n>",
      "the limit, such as 32k (32,000); required, but 8k by default for --recap",
      parseTokens,
    )
    .option("-o, --output <file>", "write the result here, atomically")
    .option("--to <api>", `write another API's form: ${APIS.join(", ")}`, parseApi)
    .option("--from <format>", "name the input's format, instead of detecting it")
    .addOption(conversationOption())
    .addOption(
      new Option("--recap", "print only a recap of it all, as a hand-over note").conflicts("to"),
    )
    .addOption(tokenizerOption())
    .option("--model <provider/id>", "add this model's summary to the recap")
    .option("--base-url <url>", "where the model is served, if not by its provider")
    .option(
      "--context-window <n>",
      "the model's window, if it is not a well-known one",
      parseTokens,
    )
    .option("--json", "print the receipt as JSON")
    .addHelpText("after", EXAMPLES)
    .action(run);
}

function parseApi(text: string): Api {
  const api = APIS.find((api) => api === text.toLowerCase());
  if (api) return api;
  throw new InvalidArgumentError(`Give one of ${APIS.join(", ")}.`);
}

async function run(file: string, options: Options): Promise<void> {
  const maxTokens = options.maxTokens ?? (options.recap ? RECAP_TOKENS : undefined);
  if (!maxTokens) throw new UsageError("say how small to make it, as in --max-tokens 32k");
  const { tokenizer } = options;
  const summary = await summaryOptions(options);
  const write = await openOutput(options.output, [file, ...(await tokenizerFiles(tokenizer))]);
  const limits = { maxTokens, ...summary, count: await loadCounter(tokenizer) };
  const log = await readTranscript(file, options);

  const work = options.recap ? recapOf(log, limits) : compacted(log, limits, options.to);
  const result = await work.finally(clearProgress).catch((cause: unknown) => {
    throw isExpected(cause) ? new FileError(`${nameOf(file)}: ${cause.message}`, { cause }) : cause;
  });
  await write(result.text);

  const output = options.output === "-" ? undefined : options.output;
  const source = { file: nameOf(file), from: log.kind, encoding: tokenizer ?? "o200k", output };
  report({ ...source, model: options.model, ...result.receipt }, options);
}

async function compacted(log: Log, limits: Limits, to: Api | undefined): Promise<Result> {
  const { compact } = await import("@windrow/compaction");
  const { stringifyJson } = await import("@windrow/messages/logs");
  const { convert } = await import("../convert.js");

  // Converted first, so that what fits and is valid is the very request that gets written.
  const { request, repairs } = to ? convert(log, to) : { request: log, repairs: [] };
  const { format, system, tools } = request;
  const options = { ...limits, format, system, tools };
  const { messages, receipt, requestPatch } = await compact(request.messages, options);
  return {
    text: `${safeText(stringifyJson(outputOf(request, messages), 2))}\n`,
    receipt: {
      to: format.name,
      ...receipt,
      repairs: [...repairs, ...receipt.repairs],
      warnings: [...request.warnings, ...receipt.warnings, ...findOmissions(request, messages)],
      requestPatch,
    },
  };
}

async function recapOf(log: Log, limits: Limits): Promise<Result> {
  const { messages, format, system, tools, warnings } = log;
  const { handOver } = await import("@windrow/compaction");
  const { recap, receipt } = await handOver(messages, { ...limits, format, system, tools });
  return {
    text: `${recap}\n`,
    receipt: { to: "recap", ...receipt, warnings: [...warnings, ...receipt.warnings] },
  };
}

function report(receipt: CommandReceipt, { json }: Options): void {
  if (json) return void process.stderr.write(toJson(receipt));
  process.stderr.write(renderReceipt(receipt, colorsFor(process.stderr)));
  for (const warning of receipt.warnings) printWarning(warning);
  const { cause } = receipt.summary;
  if (cause) printWarning(`The recap has no summary of the newly folded turns: ${cause}`);
  if (receipt.requestPatch) printWarning(describePatch(receipt.requestPatch));
}
