// Open models: exact counts from a tokenizer.json, and the estimates by family.
import { safeCount } from "@windrow/tokens";
import { safeCounter } from "@windrow/tokens/families";
import { familySamples, score } from "../../../../packages/tokens/scripts/corpus.js";
import {
  tokenizerFile,
  VOCABULARIES,
  type Family,
} from "../../../../packages/tokens/scripts/vocabularies.js";
import { dataFolder, printTable } from "../report.js";
import { createContest, reportCounts } from "./contest.js";
import { OPEN } from "./counters.js";

const TIMED: Family[] = ["qwen", "llama", "deepseek", "gemma"];

export function printOpen(): void {
  const { probe, row, header } = createContest(Object.keys(OPEN), []);
  const speed = (result: number[]): number => (1000 * result[0]!) / result[2]!;
  const rows = TIMED.flatMap((family) => {
    const { model } = VOCABULARIES[family];
    const text = probe([family, "whole", "text"], 1, 300);
    const agents = probe([family, "whole", "some transcripts"], 1, 300);
    reportCounts(text, `text, for ${model}`);
    reportCounts(agents, `transcripts, for ${model}`);
    return [
      row(`${model}: text, MB/s`, text, speed),
      row(`${model}: transcripts, MB/s`, agents, speed),
      row(`${model}: load, ms`, text, (result) => result[3]!),
      row(`${model}: MB resident afterwards`, text, (result) => result[4]!),
      row(`${model}: MB resident at the peak`, text, (result) => result[6]!),
      row(`${model}: MB of heap and buffers`, text, (result) => result[5]!),
    ];
  });
  printTable("Exact counts from a tokenizer.json, on new text", header, rows);
}

export async function printFamilies(): Promise<void> {
  const sets = [...familySamples(dataFolder(""))];
  const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
  const rows: string[][] = [];
  for (const [family, { model }] of Object.entries(VOCABULARIES)) {
    const count = await OPEN.windrow(tokenizerFile(family as Family));
    const exact = sets.map(([, samples]) => samples.map(count));
    const cells = sets.map(([, samples], at) => {
      const { under, bias } = score(safeCounter(model), samples, exact[at]!);
      return `${percent(under)} under, ${percent(bias)} over`;
    });
    rows.push([model, ...cells, percent(score(safeCount, sets[0]![1], exact[0]!).under)]);
  }
  const columns = sets.map(([name, samples]) => `${name} (${samples.length})`);
  printTable("Estimates by family", ["model", ...columns, "safeCount under, on text"], rows);
}
