import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { currentReports, staleReports } from "./api-reports.js";
import { scratchFolder, writeFiles } from "./support.js";

const manifest = { name: "sample", exports: { ".": { types: "./dist/index.d.ts" } } };
const path = writeFiles(scratchFolder(), { "package.json": JSON.stringify(manifest) });
const packages = [{ path, manifest }];

const API = `/** Options. */ interface Options { limit: number }
  declare function fit(options: Options): string; export { fit };`;

function reportsOf(declarations) {
  writeFiles(path, { "dist/index.d.ts": declarations });
  return currentReports(packages);
}
const stale = (reports) => staleReports(packages, reports).map((file) => basename(file));

test("a report goes stale when the API changes, and only then", () => {
  const reports = reportsOf(API);
  expect(stale(reports)).toEqual(["index.api.md"]);
  for (const [file, text] of reports) writeFiles(dirname(file), { [basename(file)]: text });

  expect(stale(reportsOf(API.replace("Options.", "Other words.")))).toEqual([]);
  expect(stale(reportsOf(`${API} export declare const extra: 1;`))).toEqual(["index.api.md"]);
  // Options is not exported, yet callers depend on it.
  expect(stale(reportsOf(API.replace("limit:", "limit?:")))).toEqual(["index.api.md"]);

  fs.writeFileSync(join(path, "api/gone.api.md"), "");
  expect(stale(reports)).toEqual(["gone.api.md"]);
});
