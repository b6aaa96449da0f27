import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const BIN = fileURLToPath(new URL("../../bin/windrow.js", import.meta.url));
export const SAMPLE = fileURLToPath(new URL("../../samples/session.json", import.meta.url));

/** Runs the built command as a real process. `input` is text, or a value to send as JSON. */
export async function windrow(args, { input = "", ...options } = {}) {
  const child = spawn(process.execPath, [BIN, ...args], options);
  child.stdin?.on("error", () => {}).end(typeof input === "string" ? input : JSON.stringify(input));
  const [status, stdout, stderr] = await Promise.all([
    new Promise((resolve) => child.on("close", resolve)),
    text(child.stdout),
    text(child.stderr),
  ]);
  return { status, stdout, stderr };
}

/** A folder with these files in it, removed after the test. */
export function scratch(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "windrow-cli-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}
