import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { examplesToTest } from "./scripts/readme-examples.js";

// A test that needs more than Node says so in its name, and runs under `--mode` of that name.
const SUITES = ["data", "servers", "soak", "install", "release"];

const fromRoot = (path) => fileURLToPath(new URL(path, import.meta.url));

function readmeTests() {
  return examplesToTest().length > 0 ? ["../../scripts/readme.test.js"] : [];
}

export default defineConfig(({ mode }) => ({
  test: {
    include: SUITES.includes(mode)
      ? [`src/**/*.${mode}.test.ts`]
      : ["src/**/*.test.ts", ...readmeTests()],
    exclude: SUITES.filter((suite) => suite !== mode).map((suite) => `**/*.${suite}.test.ts`),
    // Loading every module anew for each file would add half to the time.
    isolate: false,
    globalSetup: [fromRoot("scripts/build-before-tests.js")],
    setupFiles: [fromRoot("vitest.setup.js")],
    env: {
      WINDROW_DATA: process.env.WINDROW_DATA ?? fromRoot("../shared/data"),
    },
    // Time-outs only catch hangs: speed is the benchmarks' job.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
}));
