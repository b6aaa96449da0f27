/** The build that every package shares. `entry` maps each file in dist/ to its source. */
export function library(entry, overrides = {}) {
  return {
    entry,
    format: "esm",
    target: "es2023",
    // Checking types is the job of `typecheck`. Leaving it out here saves a quarter of a build.
    dts: { compilerOptions: { noCheck: true } },
    // Other runtimes know a built-in only by its "node:" prefix.
    removeNodeProtocol: false,
    clean: true,
    ...overrides,
  };
}
