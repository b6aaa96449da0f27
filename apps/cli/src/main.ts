import { fileURLToPath } from "node:url";
import { Command, CommanderError } from "commander";
import { version } from "../package.json";
import { COMMANDS } from "./commands/index.js";
import { EXIT, isExpected, UsageError } from "./errors.js";
import { handleClosedOutput } from "./output.js";
import { printError, safeText } from "./terminal.js";

const SAMPLE = fileURLToPath(new URL("../samples/session.json", import.meta.url));

const EXAMPLES = `
Examples:
  windrow compact session.jsonl --max-tokens 32k -o smaller.json
  windrow compact session.jsonl --recap
  windrow inspect session.jsonl --max-tokens 32k --html session.html
  windrow count session.jsonl notes.md

Try it on the sample:
  windrow compact "${SAMPLE}" --max-tokens 4k -o smaller.json

Exit status: 0 for success, 1 for bad input, 2 for a wrong call.`;

/** Runs the command line and returns its exit status. */
export async function main(args: string[]): Promise<number> {
  handleClosedOutput();
  const program = new Command("windrow")
    .description("Keeps an LLM agent's conversation inside the context window.")
    .version(version)
    .addHelpText("after", EXAMPLES)
    .configureOutput({ outputError: (text, write) => write(safeText(text)) })
    .showHelpAfterError("Add --help for usage and examples.")
    .exitOverride();
  for (const command of COMMANDS) program.addCommand(command().copyInheritedSettings(program));

  try {
    await program.parseAsync(args, { from: "user" });
    // A command that carries on past a bad file sets this.
    return Number(process.exitCode ?? EXIT.ok);
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.wrongCall;
    if (!isExpected(error)) throw error;
    printError(error.message);
    return UsageError.isInstance(error) ? EXIT.wrongCall : EXIT.badInput;
  }
}
