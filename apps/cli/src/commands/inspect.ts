import { basename } from "node:path";
import { Command } from "commander";
import { FileError, isExpected, UsageError } from "../errors.js";
import { conversationOption, nameOf, readTranscript, type InputFlags } from "../input.js";
import { parseTokens } from "../numbers.js";
import { openOutput, toJson } from "../output.js";
import { colorsFor, printWarning, safeLine } from "../terminal.js";
import { loadCounter, tokenizerFiles, tokenizerOption } from "../tokenizer.js";

interface Options extends InputFlags {
  maxTokens?: number;
  html?: string;
  tokenizer?: string;
  json?: boolean;
}

const EXAMPLES = `
It shows the tokens by kind and by tool, the ten largest messages, and whatever a
provider would reject in the sequence. No model is called.

Examples:
  windrow inspect session.jsonl
  windrow inspect session.jsonl --max-tokens 32k --html session.html
  windrow inspect session.jsonl --json | jq .tools`;

export function inspectCommand(): Command {
  return new Command("inspect")
    .description("show what fills a transcript's context, and what compaction would do to it")
    .argument("<file>", "the transcript, or - for standard input")
    .option("--max-tokens <n>", "replay it with compaction at this limit, such as 32k", parseTokens)
    .option(
      "--html <file>",
      "also write a self-contained page, on which you can see what any request held",
    )
    .option("--from <format>", "name the input's format, instead of detecting it")
    .addOption(conversationOption())
    .addOption(tokenizerOption())
    .option("--json", "print the figures as JSON")
    .addHelpText("after", EXAMPLES)
    .action(run);
}

async function run(file: string, options: Options): Promise<void> {
  const { maxTokens, html, tokenizer, json } = options;
  if (html === "-" && json) throw new UsageError("--html - and --json both need standard output");
  const inputs = [file, ...(await tokenizerFiles(tokenizer))];
  const writePage = html === undefined ? undefined : await openOutput(html, inputs);
  const count = await loadCounter(tokenizer);
  const log = await readTranscript(file, options);

  const { inspect } = await import("../inspect/inspection.js");
  const { gatherFigures } = await import("../inspect/figures.js");
  const encoding = tokenizer ?? "o200k";
  const inspection = await inspect(log, { maxTokens, count, encoding }).catch((cause: unknown) => {
    throw isExpected(cause) ? new FileError(`${nameOf(file)}: ${cause.message}`, { cause }) : cause;
  });
  if (writePage) {
    const { renderPage } = await import("../inspect/page/page.js");
    // A page gets passed around, so it does not say in whose folder the files were.
    await writePage(
      renderPage(basename(nameOf(file)), { ...inspection, encoding: basename(encoding) }),
    );
  }

  const figures = gatherFigures(inspection);
  if (json) return void process.stdout.write(toJson({ file: nameOf(file), ...figures }));
  if (html !== "-") {
    const { renderReport } = await import("../inspect/report.js");
    process.stdout.write(renderReport(nameOf(file), figures, colorsFor(process.stdout)));
    if (html) process.stdout.write(`\nWrote ${safeLine(html)}\n`);
  }
  for (const warning of figures.warnings) printWarning(warning);
}
