import { Command } from "commander";
import { FileError } from "../errors.js";
import type { Options } from "./definitions-actions.js";

const EXAMPLES = `
Looks where Claude Code, Copilot, Cursor, opencode, Gemini CLI and Codex keep their files.

Examples:
  windrow definitions list
  windrow definitions check --strict
  windrow definitions check plugins/ skills/pdf/SKILL.md
  windrow definitions render fix-issue 123 "high priority"`;

type Actions = typeof import("./definitions-actions.js");

async function run(action: (actions: Actions) => Promise<void>): Promise<void> {
  const { DefinitionError } = await import("@windrow/definitions");
  try {
    await action(await import("./definitions-actions.js"));
  } catch (cause) {
    throw cause instanceof DefinitionError ? new FileError(cause.message, { cause }) : cause;
  }
}

export function definitionsCommand(): Command {
  const group = new Command("definitions")
    .description("list, check and render skill, command, agent and rule files")
    .addHelpText("after", EXAMPLES);
  const add = (usage: string, description: string): Command =>
    group
      .command(usage)
      .description(description)
      .option("-C, --project <folder>", "the project (default: the current folder)");

  add("list [paths...]", "list what the project and the user define, or what these paths hold")
    .option("--no-user", "leave out the user's own files")
    .option("--json", "print the list as JSON")
    .action((paths: string[], options: Options) => run(({ list }) => list(paths, options)));
  add("check [paths...]", "report faults and token costs; exit 1 on an error")
    .option("--user", "check the user's own files too")
    .option("--strict", "exit 1 on a warning too")
    .option("--json", "print the report as JSON")
    .action((paths: string[], options: Options) => run(({ check }) => check(paths, options)));
  add("render <name> [arguments...]", "print the body of a definition or file, with its arguments")
    .option("--no-user", "leave out the user's own files")
    .addHelpText("after", "\nRuns no command. Put -- before arguments that start with a dash.")
    .action((name: string, words: string[], options: Options) =>
      run(({ render }) => render(name, words, options)),
    );
  // The group gets its settings from the program only after its subcommands have been made.
  return group.hook("preSubcommand", (_, command) => {
    command.copyInheritedSettings(group);
  });
}
