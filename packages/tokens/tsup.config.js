import { library } from "../../tsup.base.js";

export default library(
  {
    index: "src/index.ts",
    families: "src/families.ts",
    huggingface: "src/huggingface.ts",
    o200k: "src/o200k.ts",
    cl100k: "src/cl100k.ts",
  },
  // For speed as well as size: it inlines the constants that bundling would turn into variables.
  { minify: true },
);
