import * as z from "zod/mini";

export const positiveInteger = z.custom<number>(
  (value) => Number.isInteger(value) && value > 0,
  "must be a positive integer",
);

export const callback = z.custom((value) => typeof value === "function", "must be a function");

export const list = z.custom(Array.isArray, "must be an array");

export const string = z.string("must be a string");
