export { DefinitionError, type DefinitionErrorCode } from "./errors.js";
export { checkDefinition } from "./parse/check.js";
export { parseDefinition, parseFrontmatter } from "./parse/definition.js";
export { parseInvocation, substituteArguments } from "./render/arguments.js";
export type { Renderable } from "./render/placeholders.js";
export { type Includers, renderDefinition, renderWithInclusions } from "./render/render.js";
export { DefinitionResolver, type Explanation, type ResolveContext } from "./resolver.js";
export type {
  BodyLoader,
  Definition,
  DefinitionKind,
  Diagnostic,
  Dialect,
  Frontmatter,
  ParsedDefinition,
  SourceTier,
  Values,
} from "./types.js";
export { type ListingOptions, renderListing } from "./use/listing.js";
export { matchesPaths } from "./use/paths.js";
export {
  checkToolCall,
  mayUseTool,
  type ToolCall,
  type ToolCheckOptions,
  type ToolVerdict,
} from "./use/tool-check.js";
