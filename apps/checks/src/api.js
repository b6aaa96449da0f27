// Usage: api.js [--write]. Checks, or records, the reports of each package's public API.
import fs from "node:fs";
import { dirname, relative } from "node:path";
import { publishedPackages, root } from "../../../scripts/workspace.js";
import { currentReports, staleReports } from "./api-reports.js";

const packages = publishedPackages();
const reports = currentReports(packages);
const stale = staleReports(packages, reports);
const names = stale.map((file) => `  ${relative(root, file)}`).join("\n");

if (stale.length === 0) console.log(`All ${reports.size} API reports are up to date.`);
else if (process.argv.includes("--write")) {
  for (const file of stale) {
    fs.mkdirSync(dirname(file), { recursive: true });
    if (reports.has(file)) fs.writeFileSync(file, reports.get(file));
    else fs.rmSync(file);
  }
  console.log(`Recorded:\n${names}`);
} else {
  console.error(`The public API differs from:\n${names}`);
  console.error("If you meant that, run `npm run api`, read the diff, and add a changeset.");
  process.exitCode = 1;
}
