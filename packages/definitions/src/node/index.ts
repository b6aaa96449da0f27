export { readBody } from "./files.js";
export { type LoadedDefinition, type LoadedDefinitions, loadDefinitions } from "./load.js";
export type { LoadOptions } from "./places.js";
