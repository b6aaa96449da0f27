import { readdirSync, readFileSync } from "node:fs";
import { get_encoding } from "tiktoken";
import { expect, test } from "vitest";
import { tokenFloor } from "./token-floor.js";

test("the floor is under tiktoken's count for real text of every kind", () => {
  const o200k = get_encoding("o200k_base");
  const files = readdirSync(`${process.env.WINDROW_DATA}/text`, {
    recursive: true,
    withFileTypes: true,
  });
  const texts = files
    .filter((file) => file.isFile())
    .map((file) => readFileSync(`${file.parentPath}/${file.name}`, "utf8").slice(0, 8000));
  const ratios = texts
    .map((text) => tokenFloor(text) / o200k.encode_ordinary(text).length)
    .sort((a, b) => a - b);
  o200k.free();
  expect(ratios.at(-1)).toBeLessThanOrEqual(1);
});
