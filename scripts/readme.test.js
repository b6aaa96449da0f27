// Part of every package's tests.
import { spawnSync } from "node:child_process";
import ts from "typescript";
import { expect, test } from "vitest";
import { examplesToTest } from "./readme-examples.js";

for (const { code, line } of examplesToTest())
  test(`the example at README.md:${line} runs`, () => {
    const input = ts.transpile(code, { target: "esnext", module: "esnext" });
    const options = { input, encoding: "utf8", timeout: 100_000 };
    const { status, stderr } = spawnSync(process.execPath, ["--input-type=module"], options);
    expect(status, stderr).toBe(0);
  });
