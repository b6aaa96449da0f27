import type { Log, LogKind, LogOptions } from "@windrow/messages/logs";
import type { Counter } from "@windrow/tokens";
import { Command, Option } from "commander";
import { EXIT, isExpected, UsageError } from "../errors.js";
import { checkKind, conversationOption, nameOf, readInput } from "../input.js";
import { countOf, formatNumber } from "../numbers.js";
import { toJson } from "../output.js";
import { colorsFor, printError, printWarning, safeLine } from "../terminal.js";
import { loadCounter, tokenizerOption } from "../tokenizer.js";

interface Options {
  from?: string;
  text?: boolean;
  tokenizer?: string;
  conversation?: number | string;
  json?: boolean;
}

interface Count {
  file: string;
  kind: LogKind | "text";
  tokens: number;
  messages?: number;
  warnings: string[];
}

const EXAMPLES = `
A transcript counts as the request that it would make: messages, system prompt,
tools and framing. Any other file counts as text. Without --tokenizer, the
tokens are o200k, which OpenAI's models use.

Examples:
  windrow count session.jsonl docs/*.md
  windrow count --tokenizer qwen3/tokenizer.json session.jsonl
  git diff | windrow count -
  windrow count --json prompt.txt | jq .tokens`;

export function countCommand(): Command {
  return new Command("count")
    .description("count the tokens of text files or transcripts, exactly")
    .argument("<files...>", "the files, or - for standard input")
    .option("--from <format>", "read every file as a transcript in this format")
    .addOption(new Option("--text", "count every file as plain text").conflicts("from"))
    .addOption(conversationOption())
    .addOption(tokenizerOption())
    .option("--json", "print the counts as JSON")
    .addHelpText("after", EXAMPLES)
    .action(run);
}

async function run(files: string[], options: Options): Promise<void> {
  if (files.indexOf("-") !== files.lastIndexOf("-")) {
    throw new UsageError("standard input can be read only once");
  }
  const kind = await checkKind(options.from);
  const { tokenizer, conversation } = options;
  const count = await loadCounter(tokenizer);
  const counts: Count[] = [];
  for (const file of files) {
    try {
      counts.push(await countFile(file, options.text ? "text" : kind, count, conversation));
    } catch (error) {
      if (!isExpected(error)) throw error;
      printError(error.message);
      process.exitCode = EXIT.badInput;
    }
  }

  const tokens = counts.reduce((total, file) => total + file.tokens, 0);
  if (options.json) {
    process.stdout.write(toJson({ encoding: tokenizer ?? "o200k", tokens, files: counts }));
  } else if (counts.length > 0) {
    for (const { file, warnings } of counts) {
      for (const warning of warnings) printWarning(`${nameOf(file)}: ${warning}`);
    }
    process.stdout.write(
      table(counts, tokens, tokenizer === undefined ? "o200k tokens" : "model tokens"),
    );
  }
}

async function countFile(
  file: string,
  kind: Count["kind"] | undefined,
  count: Counter,
  conversation: Options["conversation"],
): Promise<Count> {
  const text = await readInput(file);
  const log =
    kind === "text"
      ? undefined
      : await asTranscript(text, { name: nameOf(file), kind, conversation });
  if (!log) return { file, kind: "text", tokens: count(text), warnings: [] };

  const { countRequest } = await import("@windrow/compaction");
  const { format, messages, system, tools, warnings } = log;
  const tokens = countRequest(messages, { format, system, tools, count });
  return { file, kind: log.kind, tokens, messages: messages.length, warnings };
}

/** A damaged transcript is an error: its count as text would be far off, and look right. */
async function asTranscript(text: string, options: LogOptions): Promise<Log | undefined> {
  const { LogError, parseLog } = await import("@windrow/messages/logs");
  try {
    return parseLog(text, options);
  } catch (error) {
    if (options.kind || !LogError.isInstance(error)) throw error;
    if (error.code === "not-a-transcript" || error.code === "empty") return undefined;
    if (error.code === "several-conversations") error.message += ", as in --conversation 1";
    error.message += " (--text counts it as plain text)";
    throw error;
  }
}

function table(counts: Count[], total: number, heading: string): string {
  const { bold, dim } = colorsFor(process.stdout);
  const cell = (tokens: number): string => formatNumber(tokens).padStart(heading.length);
  const rows = counts.map(({ file, kind, tokens, messages }) => {
    const note = messages === undefined ? kind : `${kind}, ${countOf(messages, "message")}`;
    return `${cell(tokens)}  ${safeLine(nameOf(file))} ${dim(`(${note})`)}`;
  });
  if (rows.length > 1) rows.push(bold(`${cell(total)}  total`));
  return `${[dim(`${heading}  file`), ...rows].join("\n")}\n`;
}
