import { existsSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** A folder of the test data, which is not part of the repository. Exits if it is missing. */
export function dataFolder(name: string): string {
  const besideCheckout = fileURLToPath(new URL("../../../../shared/data", import.meta.url));
  const folder = join(process.env.WINDROW_DATA ?? besideCheckout, name);
  if (existsSync(folder)) return folder;
  console.error(`${folder} does not exist. Set WINDROW_DATA to the folder that holds ${name}/.`);
  process.exit(1);
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;
}

export function printMachine(): void {
  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model ?? "unknown CPU"}`);
}

/** Prints a Markdown table, aligned so that it also reads well in a terminal. */
export function printTable(title: string, header: string[], rows: string[][]): void {
  const widths = header.map((cell, column) =>
    Math.max(3, cell.length, ...rows.map((row) => row[column]?.length ?? 0)),
  );
  const line = (cells: string[]): string =>
    `| ${widths.map((width, column) => (cells[column] ?? "").padEnd(width)).join(" | ")} |`;
  const rule = widths.map((width) => "-".repeat(width));
  console.log(`\n### ${title}\n\n${[header, rule, ...rows].map(line).join("\n")}`);
}
