import { readFile } from "node:fs/promises";
import { relative } from "node:path";
import {
  checkDefinition,
  type DefinitionError,
  DefinitionResolver,
  type Diagnostic,
  renderDefinition,
} from "@windrow/definitions";
import { loadDefinitions, type LoadedDefinitions } from "@windrow/definitions/node";
import { EXIT, FileError, UsageError } from "../errors.js";
import { countOf, formatNumber } from "../numbers.js";
import { openOutput, toJson } from "../output.js";
import { colorsFor, printWarning, safeLine } from "../terminal.js";

export interface Options {
  project?: string;
  user?: boolean;
  json?: boolean;
  strict?: boolean;
}

const tenant = { tenantId: "local" };

function load(paths: string[], { project = ".", user }: Options): Promise<LoadedDefinitions> {
  if (paths.length > 0 && project !== ".")
    throw new UsageError("give paths or --project, not both");
  return loadDefinitions({
    ...tenant,
    project: paths.length === 0 && project,
    home: user && paths.length === 0 ? undefined : false,
    folders: paths,
  });
}

function shortPath(path: string): string {
  const near = relative(".", path);
  return near && !near.startsWith("..") ? near : path;
}

const placeOf = ({ path, line }: Diagnostic): string => `${shortPath(path)}:${line}`;

function warnOfErrors(diagnostics: Diagnostic[]): void {
  for (const diagnostic of diagnostics.filter(({ severity }) => severity === "error")) {
    printWarning(`${placeOf(diagnostic)}: ${diagnostic.message}`);
  }
}

/** Text is aligned to the left, and numbers to the right. */
function printTable(header: string[], rows: (string | number)[][]): void {
  const cells = [header, ...rows].map((row) =>
    row.map((cell) => (typeof cell === "number" ? formatNumber(cell) : safeLine(cell))),
  );
  const widths = header.map((_, at) =>
    cells.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0),
  );
  const pad = (cell: string, at: number): string =>
    cell[typeof rows[0]?.[at] === "number" ? "padStart" : "padEnd"](widths[at] ?? 0);
  const [first = "", ...rest] = cells.map((row) => row.map(pad).join("  ").trimEnd());
  process.stdout.write(`${[colorsFor(process.stdout).dim(first), ...rest].join("\n")}\n`);
}

export async function list(paths: string[], options: Options): Promise<void> {
  const { definitions, diagnostics } = await load(paths, options);
  const resolver = new DefinitionResolver(definitions);
  const slugs = [...new Set(definitions.map(({ slug }) => slug))].sort();
  const entries = slugs
    .flatMap((slug) => resolver.explain(slug, tenant).candidates)
    .map(({ definition: { slug, kind, sourceTier, bodyRef, frontmatter }, status, reason }) => {
      return { slug, kind, tier: sourceTier, status, reason, path: bodyRef, frontmatter };
    });
  warnOfErrors(diagnostics);
  if (entries.length === 0 && diagnostics.length > 0) process.exitCode = EXIT.badInput;
  if (options.json) process.stdout.write(toJson({ definitions: entries, diagnostics }));
  else if (entries.length === 0) printWarning("no definitions found");
  else {
    const rows = entries.map(({ slug, kind, tier, status, path }) => {
      return [slug, kind, tier, shortPath(path) + (status === "active" ? "" : ` (${status})`)];
    });
    printTable(["name", "kind", "tier", "file"], rows);
  }
}

export async function check(paths: string[], options: Options): Promise<void> {
  const { definitions, diagnostics: whileLoading, loadBody } = await load(paths, options);
  // A check that looked in the wrong place must not pass.
  if (definitions.length + whileLoading.length === 0) {
    throw new FileError("no definitions found. Name the files or folders to check");
  }
  const { countTokens } = await import("@windrow/tokens/o200k");
  const loaded = new Set(definitions.map(({ bodyRef }) => bodyRef));
  const found = [whileLoading.filter(({ path }) => !loaded.has(path))];
  const costs = [];
  for (const { slug, bodyRef: path, frontmatter } of definitions) {
    const body = await loadBody(path).catch(({ reason, code }: DefinitionError) => {
      found.push([{ severity: "error", code, message: reason, path, line: 1 }]);
    });
    if (body === undefined) continue;
    found.push(checkDefinition(path, await readFile(path, "utf8")));
    const descriptionTokens = countTokens(frontmatter.description);
    costs.push({ slug, path, descriptionTokens, bodyTokens: countTokens(body) });
  }

  const diagnostics = found.flat();
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const warnings = diagnostics.length - errors;
  if (errors > 0 || (options.strict && warnings > 0)) process.exitCode = EXIT.badInput;
  if (options.json) {
    const report = { errors, warnings, diagnostics, encoding: "o200k", definitions: costs };
    process.stdout.write(toJson(report));
    return;
  }

  if (costs.length > 0) {
    const rows = costs.map((cost) => [
      cost.descriptionTokens,
      cost.bodyTokens,
      shortPath(cost.path),
    ]);
    printTable(["description", "body", "file (costs in o200k tokens)"], rows);
    process.stdout.write("\n");
  }
  const { red, yellow } = colorsFor(process.stdout);
  for (const diagnostic of diagnostics) {
    const label = (diagnostic.severity === "error" ? red : yellow)(`${diagnostic.severity}:`);
    const place = safeLine(placeOf(diagnostic));
    process.stdout.write(`${place}: ${label} ${safeLine(diagnostic.message)}\n`);
  }
  const counts = [
    countOf(costs.length, "definition"),
    countOf(errors, "error"),
    countOf(warnings, "warning"),
  ];
  process.stdout.write(`${counts.join(", ")}\n`);
}

export async function render(name: string, words: string[], options: Options): Promise<void> {
  const isFile = /\.(md|mdc|toml)$/i.test(name);
  const { definitions, diagnostics, loadBody } = await load(isFile ? [name] : [], options);
  const slug = isFile ? (definitions[0]?.slug ?? "") : name.replace(/^\//, "");
  const { winner, candidates } = new DefinitionResolver(definitions).explain(slug, tenant);
  if (!winner) {
    const [fault] = diagnostics;
    if (isFile && fault) throw new FileError(`${placeOf(fault)}: ${fault.message}`);
    warnOfErrors(diagnostics);
    const why =
      candidates[0]?.reason ?? "no definition has that name (see windrow definitions list)";
    throw new FileError(`cannot render ${name}: ${why}`);
  }
  warnOfErrors(diagnostics.filter(({ path }) => path === winner.bodyRef));
  const body = await loadBody(winner.bodyRef);
  const write = await openOutput(undefined, []);
  await write(`${renderDefinition({ ...winner, body }, words.map(quote).join(" "))}\n`);
}

/** Puts back the quotes that the shell took off. */
function quote(word: string): string {
  return /^$|[\s"]|(^|\W)'/.test(word) ? `"${word.replace(/["\\]/g, "\\$&")}"` : word;
}
