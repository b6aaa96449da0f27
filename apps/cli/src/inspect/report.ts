import { countOf, formatNumber } from "../numbers.js";
import { safeLine, type Colors } from "../terminal.js";
import { shareOf, toolTokens, type CompactionFigures, type Figures } from "./inspection.js";
import { excerptOf, KINDS, labelOf } from "./items.js";
import { FATES } from "./replay.js";

const WIDTH = { label: 24, figure: 10, bar: 20, excerpt: 32 };
/** The most lines that one list takes. `--json` and the page have them all. */
const LISTED = 12;

const cell = (text: string): string => safeLine(excerptOf(text, WIDTH.label)).padEnd(WIDTH.label);
const figure = (value: number): string => formatNumber(value).padStart(WIDTH.figure);

export function renderReport(file: string, figures: Figures, colors: Colors): string {
  const { bold, dim, cyan, green, yellow } = colors;
  const { kind, tokens, messages, kinds, tools, largest, problems, compaction } = figures;

  function bar(label: string, value: number): string {
    const filled = Math.round((WIDTH.bar * value) / tokens);
    const drawn = cyan("█".repeat(filled)) + dim("·".repeat(WIDTH.bar - filled));
    return `${cell(label)}${figure(value)} ${shareOf(value, tokens).padStart(4)}  ${drawn}`;
  }
  function section(title: string, lines: string[]): string[] {
    const more = lines.length - LISTED;
    const shown = more > 1 ? [...lines.slice(0, LISTED), dim(`and ${more} more`)] : lines;
    return lines.length > 0 ? [[bold(title), ...shown].join("\n  ")] : [];
  }

  const size = `${countOf(tokens, "token")} (o200k) in ${countOf(messages, "message")}`;
  const sections = [
    `${bold(safeLine(file))} ${dim(`(${kind})`)}\n${size}`,
    section(
      "By kind",
      kinds.map(({ kind, tokens }) => bar(KINDS[kind], tokens)),
    ),
    section(
      "By tool, calls and results together",
      tools.map((tool) => `${bar(tool.name, toolTokens(tool))}  ${countOf(tool.calls, "call")}`),
    ),
    section(
      "Largest items",
      largest.map((item) => {
        const place = (item.index === undefined ? "" : `#${item.index}`).padEnd(6);
        const excerpt = safeLine(excerptOf(item.excerpt, WIDTH.excerpt));
        return `${cell(labelOf(item))}${figure(item.tokens)}  ${place} ${dim(excerpt)}`;
      }),
    ),
    problems.length === 0
      ? green("No sequence problems.")
      : section(
          `${countOf(problems.length, "sequence problem")}, which compact would repair`,
          problems.map(({ index, code, detail }) => `#${index} ${yellow(code)}: ${detail}`),
        ),
    compaction
      ? section(`Replayed at ${countOf(compaction.maxTokens, "token")}`, effectOf(compaction))
      : [],
  ];
  return `${sections.flat().join("\n\n")}\n`;
}

function effectOf(compaction: CompactionFigures): string[] {
  const { compactions, requests, largestRequest, lastRequest, fates } = compaction;
  const met = FATES.filter((fate) => fates[fate] > 0);
  return [
    `${countOf(compactions, "compaction")} in ${countOf(requests, "request")}`,
    `The largest request has ${countOf(largestRequest, "token")}, the last ${formatNumber(lastRequest)}`,
    `Messages by then: ${met.map((fate) => `${formatNumber(fates[fate])} ${fate}`).join(", ")}`,
  ];
}
