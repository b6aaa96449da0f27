import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { moduleFiles } from "../scripts/module-files.js";

const bytesOf = (entry) =>
  Buffer.concat(
    moduleFiles(new URL(`../dist/${entry}.js`, import.meta.url).href).map((file) =>
      readFileSync(file),
    ),
  );

test("the main entry is under 15 kB gzipped, and so has no vocabulary", () => {
  expect(gzipSync(bytesOf("index")).length).toBeLessThanOrEqual(15_000);
});

test.each(["o200k", "cl100k"])("%s is under 1.5 MB", (entry) => {
  expect(bytesOf(entry).length).toBeLessThanOrEqual(1_500_000);
});
