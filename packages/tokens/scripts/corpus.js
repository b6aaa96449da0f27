// The text that the estimate is fitted on and judged by, shared with the tests and the benchmark.
// Of each kind, every second file is held out. Transcripts are never fitted on.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export function filesUnder(folder, pattern) {
  return readdirSync(folder, { recursive: true })
    .map((name) => name.replaceAll("\\", "/"))
    .filter((name) => pattern.test(name))
    .sort()
    .map((name) => ({ name, text: readFileSync(join(folder, name), "utf8") }));
}

export function textFiles(data) {
  return filesUnder(join(data, "text"), /^(?!licenses).*\/.*\.txt$/).map((file) => ({
    ...file,
    kind: file.name.split("/")[0],
  }));
}

export function codeFiles() {
  const installed = (path) => fileURLToPath(new URL(`../node_modules/${path}`, import.meta.url));
  return [
    ...filesUnder(installed("eslint/lib"), /\.js$/),
    ...filesUnder(installed("zod/src"), /\.ts$/),
  ].map((file) => ({ ...file, kind: "code" }));
}

export function transcriptFiles(data) {
  return filesUnder(join(data, "transcripts"), /(?<!\.facts)\.jsonl?$/).map((file) => ({
    ...file,
    kind: "transcripts",
  }));
}

const CONTENT_KEYS = /^(text|content|output|arguments|command|cmd|thinking|message|\w+_string)$/;

/** What was said, called and returned in a transcript of any format, each distinct string once. */
export function transcriptStrings({ name, text }) {
  const strings = new Set();
  const records = name.endsWith(".jsonl") ? text.split("\n").filter(Boolean) : [text];
  for (const record of records) {
    JSON.parse(record, (key, value) => {
      if (typeof value === "string" && value && CONTENT_KEYS.test(key)) strings.add(value);
      return value;
    });
  }
  return [...strings];
}

export function seededBytes(seed, length) {
  return createHash("shake256", { outputLength: length }).update(seed).digest();
}

/** A repeatable source of whole numbers below a limit. */
export function seededPicker(seed) {
  let state = seededBytes(seed, 4).readInt32LE() | 1;
  return (limit) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.floor(((state >>> 0) / 2 ** 32) * limit);
  };
}

function generatedFiles(code) {
  const uuid = /(.{8})(.{4})(.{4})(.{4})(.{12})/g;
  return Array.from({ length: 8 }, (_, index) => {
    const bytes = (kind, length) => seededBytes(`${kind} ${index}`, length);
    const wrap = (text, width) => (index & 2 ? text.match(width).join("\n") : text);
    const hex = bytes("hex", 8000).toString("hex");
    // These keep the parity of `index`, so a held-out file is made of held-out code.
    const source = code.filter((_, at) => at % 64 === index).map(({ text }) => text.slice(0, 3000));
    const unit = index & 4 ? "\t" : "    ";
    return Object.entries({
      base64: wrap(bytes("base64", 12_000).toString("base64"), /.{1,76}/g),
      hex: wrap(index >= 6 ? hex.toUpperCase() : hex, /.{1,40}/g),
      uuids: bytes("uuids", 7200).toString("hex").replace(uuid, "$1-$2-$3-$4-$5\n"),
      indentation: source
        .join("")
        .replace(/^[ \t]*/gm, (indent) => unit.repeat(4 + index + indent.length)),
    }).map(([kind, text]) => ({ kind, name: `${kind} ${index}`, text }));
  }).flat();
}

/** Every kind of text, as `{ fitted, heldOut }` lists of `{ kind, name, text }`. */
export function halves(data) {
  const code = codeFiles();
  const seen = new Map();
  const result = { fitted: [], heldOut: [] };
  for (const file of [...textFiles(data), ...code, ...generatedFiles(code)]) {
    const index = seen.get(file.kind) ?? 0;
    seen.set(file.kind, index + 1);
    (index % 2 === 0 ? result.fitted : result.heldOut).push(file);
  }
  return result;
}

/**
 * The same for the families' estimates. They have a weight for each script, and most scripts have
 * only one file. So here each file of text is cut in two, and its second half is held out.
 */
export function familyHalves(data) {
  const texts = textFiles(data);
  const kinds = new Set(texts.map(({ kind }) => kind));
  const whole = halves(data);
  const cut = (side, part) => [
    ...texts.map((file) => ({ ...file, text: part(file.text, file.text.length >> 1) })),
    ...whole[side].filter(({ kind }) => !kinds.has(kind)),
  ];
  return {
    fitted: cut("fitted", (text, middle) => text.slice(0, middle)),
    heldOut: cut("heldOut", (text, middle) => text.slice(middle)),
  };
}

/** What the families' estimates are judged on: 2,000-character samples that were not fitted. */
export function familySamples(data) {
  const { heldOut } = familyHalves(data);
  const sample = (texts) => texts.flatMap((text) => samplesOf(text, 2000));
  const ofFiles = (isCode) =>
    sample(heldOut.filter(({ kind }) => (kind === "code") === isCode).map(({ text }) => text));
  return new Map([
    ["text", ofFiles(false)],
    ["code", ofFiles(true)],
    ["transcripts", sample(transcriptFiles(data).flatMap(transcriptStrings))],
  ]);
}

/** The whole stretches of `size` characters in `text`. */
export function samplesOf(text, size) {
  return text.match(new RegExp(`.{${size}}|.+`, "gsu"))?.filter((s) => s.length >= size) ?? [];
}

/** What the estimates are judged on, by kind: the held-out half and the transcripts. */
export function heldOutSamples(data) {
  const kinds = new Map();
  const add = (kind, samples) => kinds.set(kind, [...(kinds.get(kind) ?? []), ...samples]);
  for (const { kind, text } of halves(data).heldOut) add(kind, samplesOf(text, 2000));

  const strings = transcriptFiles(data).flatMap(transcriptStrings);
  const lines = [...new Set(strings.flatMap((text) => text.split("\n")))].filter(Boolean);
  const agents = new Map([
    ["2,000-character samples", strings.flatMap((text) => samplesOf(text, 2000))],
    ["whole strings under 2,000 characters", strings.filter((text) => text.length < 2000)],
    ["single lines", lines],
  ]);
  return { kinds, agents };
}

/** Against the `exact` counts: the mean error, the mean signed error, and the share that is under. */
export function score(count, samples, exact) {
  const errors = samples.map((text, index) => count(text) / exact[index] - 1);
  const mean = (value) => errors.reduce((sum, error) => sum + value(error), 0) / errors.length;
  return { error: mean(Math.abs), bias: mean(Number), under: mean((error) => Number(error < 0)) };
}
