import { library } from "../../tsup.base.js";

// File for file, so that a benchmark can start one of its own modules as a fresh process.
export default library(["src/**/*.ts", "!src/**/*.test.ts"], { bundle: false, dts: false });
