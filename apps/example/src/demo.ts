import type { Outcome } from "@windrow/agent-runtime";
import type { ScriptedModel } from "@windrow/model-adapters/testing";
import type { Driver, TurnEvent } from "./host.js";
import { PAGE_LINES, WINDOW } from "./script.js";
import { say, show, showUser } from "./terminal.js";
import { filesIn, linesOf } from "./tools.js";

const TOUR = { files: 14, leastChars: 1200, mostChars: 4000 };
const SIGN_OFF = "Make hay while the sun shines.";
const INTRODUCTION = `An agent reads this code. Its model is a script, which claims a window of ${WINDOW.claimed} tokens
and has ${WINDOW.actual}. The tools, the overflow and the compactions are real. Each bar is one call
of the model, and shows how full its window was. A compaction clips long texts, masks old tool
results, and folds old messages into a recap. For a real model, add: --model provider/id`;

type Pages = Map<string, string[]>;

/** The start of each file that the tour will read. */
async function pagesIn(folder: string): Promise<Pages> {
  const pages: Pages = new Map();
  for (const path of await filesIn(folder)) {
    const page = (await linesOf(folder, path).catch(() => [])).slice(0, PAGE_LINES);
    const { length } = page.join("\n");
    const isFit = length >= TOUR.leastChars && length <= TOUR.mostChars && /^[\w./-]+$/.test(path);
    if (isFit) pages.set(path, page);
    if (pages.size === TOUR.files) return pages;
  }
  const needs = `${TOUR.files} text files of about a page or more`;
  throw new Error(`${folder} has too little to fill a window. The script needs ${needs}.`);
}

/** A word that one line of the tour had, and that the model can no longer see. */
function lostDetail(pages: Pages, inView: string): { path: string; line: number; word: string } {
  const all = `${[...pages].flat(2).join("\n")}\n${inView}`.toLowerCase();
  for (const [path, page] of pages) {
    for (const [at, text] of page.entries()) {
      const words = text.length < 120 ? (text.match(/\b[a-z]{7,}\b/gi) ?? []) : [];
      const word = words.find((word) => all.split(word.toLowerCase()).length === 2);
      if (word) return { path, line: at + 1, word };
    }
  }
  throw new Error("The script found no rare word in these files to ask about.");
}

/** Plays five turns, and resolves to whether the agent came through them with all that it needed. */
export async function demonstrate(
  agent: Driver,
  model: ScriptedModel,
  id: string,
  folder: string,
): Promise<boolean> {
  const pages = await pagesIn(folder);
  say(INTRODUCTION);

  const seen = new Set<string>();
  async function watch(events: AsyncIterable<TurnEvent>): Promise<Outcome | undefined> {
    let outcome: Outcome | undefined;
    for await (const event of events) {
      show(event);
      seen.add(event.type === "tool-result" && !event.isError ? event.name : event.type);
      if (event.type === "compaction" && event.receipt.stages.fold.items > 0) seen.add("fold");
      if (event.type === "end") outcome = event;
    }
    return outcome;
  }
  function ask(input: string): Promise<Outcome | undefined> {
    showUser(input);
    return watch(agent.run(id, input));
  }

  await ask("What is in this folder?");
  await ask(`One rule: end your last answer with "${SIGN_OFF}"`);

  const [call] = (await ask("Save this note: tour the code today."))?.pending ?? [];
  const hasWaited = !!call && !seen.has("save_note");
  if (call) {
    say(
      "  approval: the run has ended, and the call waits in the log. The demo says yes.",
      "yellow",
    );
    await agent.decide(id, call.id, true);
    await watch(agent.resume(id));
  }

  await ask(`/tour ${[...pages.keys()].join(" ")}`);
  const { path, line, word } = lostDetail(pages, JSON.stringify(model.requests.at(-1)));
  const question = `Without reading ${path} again: which line had "${word}"?`;
  const answer = (await ask(question))?.text ?? "";

  const checks: [boolean, string][] = [
    [hasWaited && seen.has("save_note"), "The note was saved only once it had been approved."],
    [seen.has("overflow"), "The model refused a request as too long, and the run went on."],
    [
      seen.has("fold") && answer.endsWith(SIGN_OFF),
      "The rule of turn 2 was still obeyed after its turn had been folded into a recap.",
    ],
    [
      seen.has("recall") && answer.includes(`line ${line}.`),
      "recall brought back a line that had left the window.",
    ],
  ];
  say("");
  for (const [holds, claim] of checks) say(`${holds ? "✓" : "✗ FAILED:"} ${claim}`);
  return checks.every(([holds]) => holds);
}
