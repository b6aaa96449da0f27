import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { quickCount, safeCount, type Counter } from "@windrow/tokens";
import { countTokens } from "@windrow/tokens/o200k";
import { estimateTokenCount } from "tokenx";
import { heldOutSamples, score } from "../../../../packages/tokens/scripts/corpus.js";
import { moduleFiles } from "../../../../packages/tokens/scripts/module-files.js";
import { dataFolder, median, printTable } from "../report.js";
import { timed } from "./counters.js";

const tokenx: Counter = (text) => estimateTokenCount(text);
const quarter: Counter = (text) => Math.ceil(text.length / 4);
const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

function accuracyRow([name, samples]: [string, string[]]): string[] {
  const exact = samples.map(countTokens);
  const errors = [quickCount, tokenx, quarter].map((count) => score(count, samples, exact).error);
  const { under, bias } = score(safeCount, samples, exact);
  return [name, String(samples.length), ...[...errors, under, bias].map(percent)];
}

function speedRow([name, samples]: [string, string[]]): string[] {
  const megabytes = Buffer.byteLength(samples.join("")) / 1e6;
  const counters = [quickCount, safeCount, tokenx];
  const rounds = Array.from({ length: 7 }, () =>
    counters.map((count) => timed(() => samples.forEach((text) => count(text)))),
  );
  const speeds = counters.map((_, at) => (1000 * megabytes) / median(rounds.map((ms) => ms[at]!)));
  return [name, ...speeds.map((n) => n.toFixed(0)), `${(speeds[0]! / speeds[2]!).toFixed(1)}×`];
}

function gzippedKilobytes(name: string): string {
  const files = moduleFiles(import.meta.resolve(name)).map((file) => readFileSync(file));
  return (gzipSync(Buffer.concat(files)).length / 1000).toFixed(1);
}

export function printEstimates(): void {
  const { kinds, agents } = heldOutSamples(dataFolder(""));
  const totals: [string, string[]][] = [
    ["all", [...kinds.values()].flat()],
    ["all but code", [...kinds].flatMap(([kind, samples]) => (kind === "code" ? [] : samples))],
    ...[...agents].map(([name, samples]): [string, string[]] => [`transcripts: ${name}`, samples]),
  ];
  printTable(
    "Estimates against o200k, on text that was not fitted",
    [
      "kind",
      "samples",
      "quickCount error",
      "tokenx error",
      "length ÷ 4 error",
      "safeCount under",
      "safeCount over by",
    ],
    [...kinds, ...totals].map(accuracyRow),
  );
  printTable(
    "Speed of the estimates, MB/s",
    ["samples", "quickCount", "safeCount", "tokenx", "quickCount ÷ tokenx"],
    totals.map(speedRow),
  );
  const packages = ["@windrow/tokens", "tokenx"];
  printTable("Whole main entry, kB gzipped", packages, [packages.map(gzippedKilobytes)]);
}
