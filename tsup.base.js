/** The build that every package shares. `entry` maps each file in dist/ to its source. */
export function library(entry, overrides = {}) {
  return { entry, format: "esm", target: "es2023", dts: true, clean: true, ...overrides };
}
