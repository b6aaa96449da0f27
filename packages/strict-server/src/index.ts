export { countRequest, problemsIn } from "./judge.js";
export type { Rejection } from "./records.js";
export { startStrictServer, type StrictServer } from "./server.js";
export { spawnStrictServer, type SpawnedServer } from "./spawn.js";
export type {
  Api,
  Dialect,
  Fault,
  Problem,
  Reply,
  RuleOptions,
  SeenRequest,
  ServedApi,
  Step,
  StrictServerOptions,
} from "./types.js";
