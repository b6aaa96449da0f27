import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Definition, DefinitionResolver } from "@windrow/definitions";
import { dataFolder, median, printMachine, printTable } from "../report.js";
import { FIELDS, type Fields, type Reader, READERS } from "./readers.js";

const ROUNDS = 15;
const OWN_DEFINITIONS = 100;

const folder = dataFolder("definitions");
const read = (path: string): string => readFileSync(join(folder, path), "utf8");
const labels = JSON.parse(read("expected.json")) as Record<
  string,
  Fields & { hasFrontmatter: boolean }
>;
// Only files with a YAML header, since the peers read nothing else.
const files = Object.entries(labels)
  .filter(([, expected]) => expected.hasFrontmatter)
  .map(([path, expected]) => ({ path, expected, text: read(path) }));

function readAll(reader: Reader): (Fields | undefined)[] {
  return files.map(({ path, text }) => {
    try {
      return reader(path, text);
    } catch {
      return undefined;
    }
  });
}

/** The median CPU seconds of each job. They take turns, so that a busy machine slows all alike. */
function race(jobs: (() => unknown)[]): number[] {
  const times = jobs.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, job] of jobs.entries()) {
      const start = process.cpuUsage();
      job();
      const { user, system } = process.cpuUsage(start);
      times[index]?.push((user + system) / 1e6);
    }
  }
  return times.map(median);
}

const share = (passes: boolean[]): string =>
  `${((100 * passes.filter(Boolean).length) / passes.length).toFixed(1)}%`;

function compareReaders(): void {
  const readers = Object.entries(READERS);
  const seconds = race(readers.map(([, reader]) => readAll.bind(null, reader)));
  const yamlSeconds = seconds[readers.findIndex(([name]) => name === "yaml")] ?? NaN;
  const rows = readers.map(([name, reader], index) => {
    const results = readAll(reader);
    const agreement = (fields: readonly (keyof Fields)[]): boolean[] =>
      files.flatMap(({ expected }, at) =>
        fields
          .filter((field) => field in expected)
          .map((field) => isDeepStrictEqual(results[at]?.[field], expected[field])),
      );
    const time = seconds[index] ?? NaN;
    return [
      name,
      share(results.map(Boolean)),
      share(agreement(FIELDS)),
      share(agreement(["allowedTools"])),
      share(agreement(["paths"])),
      Math.round(files.length / time).toLocaleString("en-US"),
      `${(yamlSeconds / time).toFixed(2)}×`,
    ];
  });
  const header = [
    "reader",
    "parsed",
    "values right",
    "tool lists",
    "path lists",
    "files/s",
    "to yaml",
  ];
  printTable(`Reading ${files.length} real headers`, header, rows);
}

function compareResolverSizes(): void {
  const calls = 2000;
  const sizes = [OWN_DEFINITIONS, 10_000, 100_000];
  const resolvers = sizes.map((size) => {
    const tenants = size / OWN_DEFINITIONS;
    const definitions = Array.from({ length: size }, (_, index): Definition => {
      const own = Math.floor(index / tenants);
      return {
        slug: `skill-${own >> 1}`,
        tenantId: `tenant-${index % tenants}`,
        sourceTier: own % 2 ? "workspace" : "builtin",
        frontmatter: {},
        bodyRef: String(index),
      };
    });
    return new DefinitionResolver(definitions);
  });
  const seconds = race(
    resolvers.map((resolver) => () => {
      for (let call = 0; call < calls; call++) resolver.resolve({ tenantId: "tenant-0" });
    }),
  );
  const rows = seconds.map((time, index) => [
    sizes[index]?.toLocaleString("en-US") ?? "",
    ((time / calls) * 1e6).toFixed(1),
    `${(time / (seconds[0] ?? NaN)).toFixed(2)}×`,
  ]);
  const title = `Resolving one tenant's ${OWN_DEFINITIONS} definitions`;
  printTable(title, ["definitions in all", "µs a call", "to the tenant alone"], rows);
}

printMachine();
compareReaders();
compareResolverSizes();
