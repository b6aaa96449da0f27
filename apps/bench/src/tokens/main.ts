import { dataFolder, printMachine } from "../report.js";
import { printEstimates } from "./estimates.js";
import { printExact, printSoak } from "./exact.js";
import { printFamilies, printOpen } from "./open.js";

const PARTS: Record<string, () => void | Promise<void>> = {
  o200k: () => printExact("o200k"),
  cl100k: () => printExact("cl100k"),
  open: printOpen,
  families: printFamilies,
  soak: () => printSoak("o200k"),
  estimates: printEstimates,
};

const chosen =
  process.argv.length > 2
    ? process.argv.slice(2)
    : ["o200k", "open", "families", "soak", "estimates"];
if (!chosen.every((name) => Object.hasOwn(PARTS, name))) {
  console.error(`Usage: npm run bench -- tokens [${Object.keys(PARTS).join("] [")}]`);
  process.exit(2);
}

["text", "transcripts"].forEach(dataFolder);
printMachine();
for (const name of chosen) await PARTS[name]?.();
