import { readdirSync, readFileSync } from "node:fs";
import { expect } from "vitest";
import { parseLog } from "../index.js";

const folder = new URL("../../../fixtures/logs/", import.meta.url);

export const FIXTURES = readdirSync(folder);
export const fixture = (name) => readFileSync(new URL(name, folder), "utf8");
export const lines = (values) => values.map((value) => JSON.stringify(value)).join("\n");
export const parseLines = (...records) => parseLog(lines(records));

/** A fixture's values: its lines, or its one document. */
export const values = (name) =>
  (name.endsWith("l") ? fixture(name).trim().split("\n") : [fixture(name)]).map((json) =>
    JSON.parse(json),
  );

/** Reads a fixture, whose name starts with its kind, and checks that its API would accept it. */
export function read(name) {
  const log = parseLog(fixture(name));
  expect(log.kind).toBe(name.split(".")[0]);
  expect(log.format.check(log.messages)).toEqual([]);
  return log;
}

export const system = (content) => ({ role: "system", content });
export const user = (content) => ({ role: "user", content });
export const assistant = (content, ...calls) => ({
  role: "assistant",
  content,
  ...(calls[0] && { tool_calls: calls }),
});
export const bash = (id, command) => ({
  id,
  type: "function",
  function: { name: "bash", arguments: JSON.stringify({ command }) },
});
export const tool = (id, content) => ({ role: "tool", tool_call_id: id, content });
