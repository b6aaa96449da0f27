// Text to fit on beside the corpus, for what its fitted half lacks: other scripts, tools' output,
// long runs and rare characters. None of it comes from a held-out file.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { decode } from "../src/o200k.ts";
import { filesUnder, seededBytes, seededPicker } from "./corpus.js";

const pick = seededPicker("extra text");
const oneOf = (choices) => choices[pick(choices.length)];
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const hex = (length) => times(length, () => pick(16).toString(16)).join("");
const two = (limit) => String(1 + pick(limit)).padStart(2, "0");

/** Source files as an agent's tools show them. */
function toolOutput(code) {
  const layouts = [
    (line, number) => `${String(number).padStart(6)}\t${line}`,
    (line, number) => `${String(number).padStart(6)}→${line}`,
    (line, number) => `${number}${"\t"}${line}`,
    (line, number, name) => `src/${name}:${number}:${line}`,
    (line) => oneOf(["+", "+", "-", " ", " "]) + line,
    (line) => `${line}\r`,
    (line) => `\x1b[${oneOf([0, 1, 2, 31, 32, 33, 90])}m${line}\x1b[0m`,
    (line) => `${hex(oneOf([7, 12, 40]))} ${line.trim()}`,
    () => `${oneOf(["", "./", "/home/dev/app/", "packages/"])}${oneOf(code).name}`,
    () =>
      `${oneOf(["-rw-r--r--", "drwxr-xr-x"])}  1 dev staff ${String(pick(30_000)).padStart(6)} ` +
      `${oneOf(["Jan", "Jun", "Oct"])} ${two(28)} ${two(23)}:${two(59)} ` +
      oneOf(code).name.split("/").at(-1),
  ];
  return code.map(({ name, text }, index) => {
    const lines = text.split("\n").slice(0, 300).slice(-60);
    const layout = layouts[index % (layouts.length + 2)];
    if (layout) return lines.map((line, at) => layout(line, index + at, name)).join("\n");
    if (index % 2) return JSON.stringify({ path: name, content: lines.join("\n") });
    return lines.join("").replace(/\s*([^\w\s])\s*/g, "$1");
  });
}

/** The vocabulary's own words in each script, the commoner ones more often. */
function vocabularyText() {
  const latin = [];
  const scripts = new Map();
  for (let token = 256; token < 199_998; token++) {
    const text = decode([token]);
    const code = text.codePointAt(text.length - 1);
    if (/^ \p{Script=Latin}+$/u.test(text)) latin.push(text);
    if (code < 0x370 || code >= 0x2000 || text.includes("\ufffd")) continue;
    if (!scripts.has(code >> 7)) scripts.set(code >> 7, []);
    scripts.get(code >> 7).push(text);
  }
  return [...scripts.values(), ...times(2, () => latin)]
    .filter((words) => words.length > 20)
    .map((words) => times(2500, () => words[pick(1 + pick(words.length))]).join(""));
}

/** The names of countries, languages and days in every language that the host's Intl knows. */
function localeText() {
  const letters = [..."abcdefghijklmnopqrstuvwxyz"];
  const codes = letters.flatMap((first) => letters.map((second) => first + second));
  const longCodes = codes.flatMap((code) => letters.map((third) => code + third));
  return [...codes, ...longCodes]
    .flatMap((code) => Intl.DisplayNames.supportedLocalesOf(code))
    .map((locale) => {
      const names = (type) => new Intl.DisplayNames(locale, { type, fallback: "none" });
      const [regions, languages] = [names("region"), names("language")];
      const relative = new Intl.RelativeTimeFormat(locale, { numeric: "auto" });
      const dates = new Intl.DateTimeFormat(locale, { dateStyle: "full", timeZone: "UTC" });
      const units = ["day", "week", "month", "year", "hour"];
      return times(30, () => [
        regions.of(oneOf(codes).toUpperCase()),
        languages.of(oneOf(codes))?.toLowerCase(),
        dates
          .format(pick(365) * 864e5)
          .replace(/\d+/g, "")
          .toLowerCase(),
        relative.format(pick(5) - 2, oneOf(units)).replace(/^[-+].*/, ""),
      ])
        .flat()
        .filter(Boolean)
        .join(" ");
    });
}

/** TypeScript's error messages in thirteen languages. */
function translatedMessages() {
  const folder = fileURLToPath(new URL("../node_modules/typescript/lib", import.meta.url));
  return filesUnder(folder, /\/diagnosticMessages.*\.json$/).map(({ text }) =>
    Object.values(JSON.parse(text))
      .filter((_, index) => index % 6 === 0)
      .join("\n"),
  );
}

function unusualText() {
  const from = (start, size, length) =>
    times(length, () => String.fromCodePoint(start + pick(size)));
  const runs = [..." \t\n-=_*#.~/+!x0aA─━═█░·…", "\r\n", "ha", "- ", "😀"];
  return [
    ...times(
      1500,
      () => `${oneOf(["", "\n", "a "])}${oneOf(runs).repeat(1 + pick(1 + pick(200)))}\n`,
    ),
    ...times(400, () =>
      from(97, 26, 1 + pick(4))
        .join("")
        .repeat(10 + pick(30)),
    ),
    ...["ACGT", "acgt", "01", "IVXLC"].map((letters) => times(2000, () => oneOf(letters)).join("")),
    ...times(400, (index) => from(128 * (index + 1), 128, 40).join(oneOf(["", "", " "]))),
    ...times(60, (index) => from(0xe000 + 128 * index, 128, 40).join(oneOf(["", " "]))),
    ...times(100, () => from(oneOf([0x1f300, 0x1f600, 0x1d400, 0x20000]), 256, 30).join("")),
    ...times(60, () =>
      from(
        ...oneOf([
          [97, 26],
          [65, 26],
          [32, 95],
          [0, 128],
        ]),
        200,
      ).join(""),
    ),
    ...times(20, (index) =>
      seededBytes(`binary ${index}`, 300).toString(oneOf(["utf8", "latin1"])),
    ),
  ];
}

/** `{ text, weight }`, where a weight of 1 counts as much as the corpus. */
export function extraText(data, fitted) {
  const code = fitted.filter(({ kind }) => kind === "code");
  const instructions = filesUnder(join(data, "definitions"), /\.md$/);
  const weighted = (weight, texts) => texts.map((text) => ({ text, weight }));
  return [
    ...weighted(1, toolOutput(code)),
    ...weighted(
      0.7,
      instructions.map(({ text }) => text.slice(0, 6000).slice(-1500)),
    ),
    ...weighted(0.4, translatedMessages()),
    ...weighted(0.3, vocabularyText()),
    ...weighted(0.3, localeText()),
    ...weighted(0.5, unusualText()),
  ];
}
