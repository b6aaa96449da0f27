import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { readLog } from "./index.js";

const root = join(process.env.WINDROW_DATA, "transcripts");
const files = readdirSync(root, { recursive: true }).filter((file) =>
  /(?<!\.facts)\.jsonl?$/.test(file),
);

const strings = (value) =>
  typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(strings);

function decode(json) {
  try {
    return [json, ...strings(JSON.parse(json))];
  } catch {
    return [json];
  }
}

it("finds the transcripts", () => expect(files.length).toBeGreaterThanOrEqual(28));

it.each(files)("%s is read whole, once, and in order", async (file) => {
  const { kind, format, messages, warnings } = await readLog(join(root, file));
  expect(kind).toBe(dirname(file));
  expect(
    warnings.filter((warning) =>
      /unknown|Carried .*(?<!"web_search_call" \(\d+\)\.)$/.test(warning),
    ),
  ).toEqual([]);

  const parts = messages.flatMap((message) => format.read(message).parts);
  const text = parts
    .flatMap((part) => (part.type === "text" ? part.text : decode(part.input ?? part.output ?? "")))
    .join(" ")
    .replace(/\s+/g, " ");
  const facts = JSON.parse(
    readFileSync(join(root, file.replace(/\.jsonl?$/, ".facts.json")), "utf8"),
  );
  const { files, commands, errors, requests } = facts;
  expect(
    [...files, ...commands, ...errors, ...requests].filter((fact) => !text.includes(fact)),
  ).toEqual([]);

  const idsOf = (type) => parts.filter((part) => part.type === type).map(({ id }) => id);
  const answered = new Set(idsOf("tool-result"));
  expect(answered.size).toBe(idsOf("tool-result").length);

  // The only fault allowed is the log's own: a call whose result it never recorded.
  const unanswered = (index) =>
    format
      .read(messages[index])
      .parts.some(({ type, id }) => type === "tool-call" && !answered.has(id));
  const faults = format
    .check(messages)
    .filter(({ code, index }) => code !== "unanswered-call" || !unanswered(index));
  expect(faults).toEqual([]);
});
