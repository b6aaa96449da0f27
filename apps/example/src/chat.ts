import { createInterface } from "node:readline/promises";
import type { PendingCall } from "@windrow/agent-runtime";
import type { Driver } from "./host.js";
import { endLine, explain, say, show, showReceipt } from "./terminal.js";

/** Talks until the input ends. Resolves to whether the last turn went through. */
export async function chat(agent: Driver, id: string): Promise<boolean> {
  say(
    "Ask about the code. Commands: /tour FILE..., /compact. Ctrl-C stops a turn, and Ctrl-D quits.",
  );
  const lines = createInterface({ input: process.stdin, output: process.stdout, prompt: "\n> " });
  let turn: AbortController | undefined;
  let pending: PendingCall[] = [];
  let [isOpen, isWell] = [true, true];
  lines.on("close", () => (isOpen = false));
  lines.on("SIGINT", () => (turn ? turn.abort() : lines.close()));

  lines.prompt();
  for await (const line of lines) {
    turn = new AbortController();
    try {
      const [call] = pending;
      if (call && line.trim()) await agent.decide(id, call.id, decisionIn(line.trim()));
      pending = [];
      pending = await take(agent, id, call ? undefined : line.trim(), turn.signal);
      isWell = true;
    } catch (error) {
      explain(error);
      isWell = false;
    }
    turn = undefined;
    endLine();
    if (isOpen) lines.prompt();
  }
  return isWell;
}

function decisionIn(answer: string): boolean | string {
  return /^(?:y|yes)$/i.test(answer) || (!/^(?:n|no)$/i.test(answer) && answer);
}

/** Takes one line, or with none goes on after a decision. Resolves to the calls that await one. */
async function take(
  agent: Driver,
  id: string,
  line: string | undefined,
  signal: AbortSignal,
): Promise<PendingCall[]> {
  if (line === "") return [];
  if (line && /^\/compact(\s|$)/.test(line)) {
    const instructions = line.slice("/compact".length).trim();
    const receipt = await agent.compact(id, { instructions, signal });
    if (receipt) showReceipt(receipt);
    else say("There is nothing to compact yet.");
    return [];
  }
  let pending: PendingCall[] = [];
  for await (const event of line ? agent.run(id, line, { signal }) : agent.resume(id, { signal })) {
    show(event);
    if (event.type === "end") pending = event.pending ?? [];
  }
  const [call] = pending;
  if (call)
    say(`Allow ${call.name} ${JSON.stringify(call.input)}? Type y, n, or why not.`, "yellow");
  return pending;
}
