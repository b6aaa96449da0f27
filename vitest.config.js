import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

// A test that needs more than Node says so in its name, and runs under `--mode` of that name.
const SUITES = ["data", "servers", "soak", "install", "release"];

export default defineConfig(({ mode }) => ({
  test: {
    include: [SUITES.includes(mode) ? `src/**/*.${mode}.test.ts` : "src/**/*.test.ts"],
    exclude: SUITES.filter((suite) => suite !== mode).map((suite) => `**/*.${suite}.test.ts`),
    // Loading every module anew for each file would add half to the time.
    isolate: false,
    setupFiles: [fileURLToPath(new URL("vitest.setup.js", import.meta.url))],
    env: {
      WINDROW_DATA:
        process.env.WINDROW_DATA ?? fileURLToPath(new URL("../shared/data", import.meta.url)),
    },
    // Time-outs only catch hangs: speed is the benchmarks' job.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
}));
