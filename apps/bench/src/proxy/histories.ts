import { countTokens } from "gpt-tokenizer";

/** The messages that one step adds. `lines` sets their size. */
export type Step = (index: number, lines: number) => object[];

const WORDS =
  "order invoice parcel harbour ticket garden ledger window supplier route depot season".split(" ");
const word = (seed: number): string =>
  WORDS[(Math.imul(seed + 1, 0x9e3779b1) >>> 9) % WORDS.length] ?? "";
const repeat = (lines: number, line: (at: number) => string): string[] =>
  Array.from({ length: lines }, (_, at) => line(at));

export const toolStep: Step = (index, lines) => {
  const id = `call_${index}`;
  const call = {
    name: "read",
    arguments: JSON.stringify({ path: `src/${word(index)}${index}.ts` }),
  };
  const code = repeat(
    lines,
    (at) =>
      `  const ${word(index + at)}${at} = await load("${word(index * at)}", { retries: ${index % 7} });`,
  );
  return [
    { role: "assistant", content: null, tool_calls: [{ id, type: "function", function: call }] },
    { role: "tool", tool_call_id: id, content: code.join("\n") },
  ];
};

export const chatStep: Step = (index, lines) => {
  const prose = repeat(
    lines,
    (at) =>
      `The ${word(index + at)} of week ${index} is waiting for a ${word(index * at)} — it’s due soon.`,
  );
  return [
    { role: "assistant", content: prose.join(" ") },
    { role: "user", content: `And what about the ${word(index)} after that?` },
  ];
};

/** A history of about `tokens` in o200k, of steps that have 40 lines each. */
export function makeHistory(step: Step, tokens: number, task = "Look into the shop."): object[] {
  const length = Math.round(tokens / countTokens(JSON.stringify(step(100, 40))));
  return [
    { role: "user", content: task },
    ...Array.from({ length }, (_, index) => step(index, 40)).flat(),
  ];
}
