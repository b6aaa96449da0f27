import { library } from "../../tsup.base.js";

export default library({
  index: "src/index.ts",
  "ai-sdk": "src/ai-sdk.ts",
  testing: "src/testing.ts",
});
