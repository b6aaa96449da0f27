import fs from "node:fs";
import { basename, join } from "node:path";
import { CompilerState, Extractor, ExtractorConfig } from "@microsoft/api-extractor";

/** What api/ should hold for each built package: a map from a report's path to its text. */
export function currentReports(packages) {
  const entries = packages.flatMap(({ path, manifest }) =>
    Object.values(manifest.exports ?? {}).map(({ types }) => ({ path, types: join(path, types) })),
  );
  const files = entries.map(({ types }) => types);
  const configs = entries.map((entry) => configFor(entry, files));
  // One program for all entries, as reading their dependencies' types is most of the work.
  const compilerState = CompilerState.create(configs[0], { additionalEntryPoints: files });

  return new Map(
    configs.map((config) => {
      const [{ fileName }] = config.reportConfigs;
      const draft = join(config.reportTempFolder, fileName);
      fs.rmSync(draft, { force: true });
      Extractor.invoke(config, { compilerState, messageCallback: (note) => (note.handled = true) });
      return [join(config.reportFolder, fileName), fs.readFileSync(draft, "utf8")];
    }),
  );
}

function configFor({ path, types }, files) {
  const compilerOptions = { module: "preserve", target: "esnext", strict: true, types: [] };
  const silent = { default: { logLevel: "none", addToApiReportFile: false } };
  return ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(path, "package.json"),
    configObject: {
      projectFolder: path,
      mainEntryPointFilePath: types,
      newlineKind: "lf",
      compiler: {
        overrideTsconfig: { compilerOptions: { ...compilerOptions, skipLibCheck: true }, files },
      },
      apiReport: {
        enabled: true,
        reportFileName: basename(types, ".d.ts"),
        reportFolder: join(path, "api"),
        reportTempFolder: join(path, ".cache/api"),
        // A type that is reached only through another is still part of the contract.
        includeForgottenExports: true,
      },
      messages: { extractorMessageReporting: silent, tsdocMessageReporting: silent },
    },
  });
}

/** The reports of `packages` that are missing, out of date, or of an entry that has gone. */
export function staleReports(packages, reports) {
  const recorded = packages
    .map(({ path }) => join(path, "api"))
    .filter((folder) => fs.existsSync(folder))
    .flatMap((folder) => fs.readdirSync(folder).map((name) => join(folder, name)));
  return [...new Set([...reports.keys(), ...recorded])].filter(
    (file) => !recorded.includes(file) || fs.readFileSync(file, "utf8") !== reports.get(file),
  );
}
