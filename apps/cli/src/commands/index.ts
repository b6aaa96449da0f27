import type { Command } from "commander";
import { compactCommand } from "./compact.js";
import { countCommand } from "./count.js";
import { definitionsCommand } from "./definitions.js";
import { inspectCommand } from "./inspect.js";
import { proxyCommand } from "./proxy.js";

/** In the order of the help. A command imports heavy modules in its action, so that help is instant. */
export const COMMANDS: (() => Command)[] = [
  compactCommand,
  inspectCommand,
  proxyCommand,
  countCommand,
  definitionsCommand,
];
