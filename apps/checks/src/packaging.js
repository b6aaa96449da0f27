// Checks each tarball with publint and Are the Types Wrong.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { publint } from "publint";
import { formatMessage } from "publint/utils";
import { publishedPackages } from "../../../scripts/workspace.js";
import { tarballOf } from "./tarball-of.js";

const attw = join(import.meta.dirname, "../node_modules/.bin/attw");

for (const each of publishedPackages()) {
  const file = tarballOf(each);
  const tarball = new Uint8Array(readFileSync(file)).buffer;
  const { messages, pkg } = await publint({ pack: { tarball }, level: "warning" });
  const problems = messages.map((message) => formatMessage(message, pkg));

  // A command has no types to check.
  if (each.manifest.exports) {
    const args = [file, "--profile", "esm-only", "--no-definitely-typed", "--format", "ascii"];
    const { status, stdout, stderr } = spawnSync(attw, args, { encoding: "utf8" });
    // attw succeeds on a package that has no types at all.
    if (status !== 0 || stdout.includes("does not contain types")) problems.push(stdout + stderr);
  }
  console.log([`${pkg.name}: ${problems.length > 0 ? "FAILED" : "ok"}`, ...problems].join("\n"));
  if (problems.length > 0) process.exitCode = 1;
}
