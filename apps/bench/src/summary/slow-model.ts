import { setImmediate } from "node:timers/promises";
import { countTokens } from "@windrow/tokens/o200k";

/** A scripted summariser, on a clock that counts the agent's steps. */
export interface SlowModel {
  /** Resolves, `steps` later, to a new text as long as was asked for. */
  reply: (maxTokens: number) => Promise<string>;
  /** Lets one step of the agent pass. */
  step: () => Promise<void>;
  /** Lets time pass until `work` is done, and says how many steps that took. */
  stepsUntil: (work: Promise<unknown>) => Promise<number>;
}

const FINDING = "The agent looked into the task, found a cause, and chose what to do next. ";

export function createSlowModel(steps: number): SlowModel {
  let [now, replies] = [0, 0];
  let waiting: { due: number; finish: () => void }[] = [];

  async function step(): Promise<void> {
    now++;
    for (const { due, finish } of waiting) if (due <= now) finish();
    waiting = waiting.filter(({ due }) => due > now);
    await setImmediate();
  }

  return {
    reply(maxTokens) {
      const times = Math.floor(maxTokens / countTokens(FINDING));
      const text = `Summary ${++replies}. ${FINDING.repeat(times)}`;
      return new Promise((resolve) =>
        waiting.push({ due: now + steps, finish: () => resolve(text) }),
      );
    },
    step,
    async stepsUntil(work) {
      const start = now;
      const done = work.then(
        () => true,
        () => true,
      );
      while (!(await Promise.race([done, setImmediate(false)]))) await step();
      return now - start;
    },
  };
}
