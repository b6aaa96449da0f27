import { fileURLToPath } from "node:url";
import ts from "typescript";
import { expect, test } from "vitest";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

test("the official SDKs' message types go in and come out with no cast", () => {
  const { config } = ts.readConfigFile(path("../tsconfig.json"), ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, path(".."));
  expect(options.strict).toBe(true);
  const file = path("test-support/sdk-types.ts");
  const program = ts.createProgram([file], options);
  const errors = program
    .getSemanticDiagnostics(program.getSourceFile(file))
    .map(({ file, start, messageText }) => {
      const line = file.getLineAndCharacterOfPosition(start).line + 1;
      return `${line}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`;
    });
  expect(errors).toEqual([]);
});
