export { parseJson, stringifyJson } from "./json-text.js";
export { LogError, type LogErrorCode } from "./log-error.js";
export {
  LOG_KINDS,
  parseLog,
  readLog,
  type Log,
  type LogKind,
  type LogOptions,
} from "./parse-log.js";
export { readText } from "./read-text.js";
