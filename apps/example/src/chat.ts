import { createInterface } from "node:readline/promises";
import type { Driver } from "./host.js";
import { explain, say, show, showReceipt } from "./terminal.js";

/** Talks until the input ends. Resolves to whether the last turn went through. */
export async function chat(agent: Driver, id: string): Promise<boolean> {
  say(
    "Ask about the code. Commands: /tour FILE..., /compact. Ctrl-C stops a turn, and Ctrl-D quits.",
  );
  const lines = createInterface({ input: process.stdin, output: process.stdout, prompt: "\n> " });
  let turn: AbortController | undefined;
  let [isOpen, isWell] = [true, true];
  lines.on("close", () => (isOpen = false));
  lines.on("SIGINT", () => (turn ? turn.abort() : lines.close()));

  lines.prompt();
  for await (const line of lines) {
    turn = new AbortController();
    try {
      await take(agent, id, line.trim(), turn.signal);
      isWell = true;
    } catch (error) {
      explain(error);
      isWell = false;
    }
    turn = undefined;
    if (isOpen) lines.prompt();
  }
  return isWell;
}

async function take(agent: Driver, id: string, line: string, signal: AbortSignal): Promise<void> {
  if (/^\/compact(\s|$)/.test(line)) {
    const instructions = line.slice("/compact".length).trim();
    const receipt = await agent.compact(id, { instructions, signal });
    return receipt ? showReceipt(receipt) : say("There is nothing to compact yet.");
  }
  if (line) for await (const event of agent.run(id, line, { signal })) show(event);
}
