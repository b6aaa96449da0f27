import { library } from "../../tsup.base.js";

export default library(
  { index: "src/index.ts", o200k: "src/o200k.ts", cl100k: "src/cl100k.ts" },
  // Bundling turns constants into variables, which slows the inner loops. This inlines them.
  { minifySyntax: true },
);
