import { countOf, formatNumber } from "../numbers.js";
import { safeLine, type Colors } from "../terminal.js";
import { formatShare, toolTokens, type CompactionFigures, type Figures } from "./figures.js";
import { excerptOf, KINDS } from "./items.js";

const WIDTH = { label: 24, longestLabel: 80, figure: 10, bar: 20, excerpt: 32 };
/** The most lines that one list takes. `--json` and the page have them all. */
const LISTED = 12;

const figure = (value: number): string => formatNumber(value).padStart(WIDTH.figure);

export function renderReport(file: string, figures: Figures, colors: Colors): string {
  const { bold, dim, cyan, green, yellow } = colors;
  const { kind, tokens, messages, kinds, tools, largest, problems, compaction } = figures;

  // The names of an MCP server's tools differ only at the end, so the column grows to hold them.
  const toLabel = (text: string): string => safeLine(excerptOf(text, WIDTH.longestLabel));
  const labels = [...tools.slice(0, LISTED + 1), ...largest].map(({ name }) => name);
  const width = Math.max(WIDTH.label, ...labels.map((label) => toLabel(label).length));
  const cell = (text: string): string => toLabel(text).padEnd(width);

  function bar(label: string, value: number): string {
    const filled = Math.round((WIDTH.bar * value) / tokens);
    const drawn = cyan("█".repeat(filled)) + dim("·".repeat(WIDTH.bar - filled));
    return `${cell(label)}${figure(value)} ${formatShare(value, tokens).padStart(4)}  ${drawn}`;
  }
  function section(title: string, lines: string[]): string[] {
    const more = lines.length - LISTED;
    const shown = more > 1 ? [...lines.slice(0, LISTED), dim(`and ${more} more`)] : lines;
    return lines.length > 0 ? [[bold(title), ...shown].join("\n  ")] : [];
  }

  const size = `${countOf(tokens, "token")} (${safeLine(figures.encoding)}) in ${countOf(messages, "message")}`;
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
      "Largest messages",
      largest.map((item) => {
        const place = (item.index === undefined ? "" : `#${item.index}`).padEnd(6);
        const excerpt = safeLine(excerptOf(item.excerpt, WIDTH.excerpt));
        return `${cell(item.name)}${figure(item.tokens)}  ${place} ${dim(excerpt)}`;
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
  const { compactions, requests, largestRequest, lastRequest, fates, quoted } = compaction;
  const met = Object.entries(fates).filter(([, count]) => count > 0);
  const quotes = `The recap quotes ${formatNumber(quoted.whole)} of the folded ones whole, and ${formatNumber(quoted.inPart)} in part`;
  return [
    `${countOf(compactions, "compaction")} in ${countOf(requests, "request")}`,
    `The largest request has ${countOf(largestRequest, "token")}, the last ${formatNumber(lastRequest)}`,
    `Messages by then: ${met.map(([fate, count]) => `${formatNumber(count)} ${fate}`).join(", ")}`,
    ...(fates.folded > 0 ? [quotes] : []),
  ];
}
