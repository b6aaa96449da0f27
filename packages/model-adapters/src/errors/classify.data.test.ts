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
  // Python clients and gateways print the body as a dict, inside words of their own.
  const printed = `litellm.APIError: Error code: ${status ?? 400} - ${body.replaceAll('"', "'")}\nModel Group=gpt-4o Retried: 2 times`;
  if (kind === "context_overflow" && !body.includes("n_ctx"))
    expect(classifyError({ status, body: printed })).toEqual(expected);
  else if (kind !== "context_overflow")
    expect(classifyError({ status, body: printed }).kind).not.toBe("context_overflow");
  // Many clients keep only the text.
  expect(classifyError(new Error(body)).kind === "context_overflow").toBe(
    kind === "context_overflow",
  );
});
