import { library } from "../../tsup.base.js";

export default library({ index: "src/index.ts", logs: "src/logs/index.ts" });
