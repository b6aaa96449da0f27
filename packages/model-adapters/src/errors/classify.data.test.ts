import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseJson } from "../json.js";
import { classifyError } from "./classify.js";

const { errors } = JSON.parse(
  readFileSync(`${process.env.WINDROW_DATA}/providers/errors.json`, "utf8"),
);

test.each(errors)("$id", ({ status, body, kind, limit, requested }) => {
  const expected = { kind, limit, requested };
  expect(classifyError({ status, body })).toEqual(expected);
  expect(classifyError({ status, body: parseJson(body) ?? body })).toEqual(expected);
  // Many clients keep only the text.
  expect(classifyError(new Error(body)).kind === "context_overflow").toBe(
    kind === "context_overflow",
  );
});
