import { expect, test } from "vitest";
import { FileError, UsageError } from "./errors.js";

test("each error class knows its own errors, and no others", () => {
  const errors = [new UsageError("x"), new FileError("x"), new Error("x"), null];
  expect(errors.map(UsageError.isInstance)).toEqual([true, false, false, false]);
  expect(errors.map(FileError.isInstance)).toEqual([false, true, false, false]);
});
