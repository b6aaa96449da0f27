export type DefinitionKind = "skill" | "command" | "agent" | "rule";

/** The tool whose placeholder rules a file follows. */
export type Dialect = "claude" | "copilot" | "cursor" | "opencode" | "gemini" | "codex" | "pi";

export type SourceTier =
  "bundled" | "builtin" | "workspace" | "workflow" | "plugin" | "dynamic" | "policy";

export interface Frontmatter {
  name: string;
  description: string;
  /** Empty where the file has no list. See `noTools`. */
  allowedTools: string[];
  disallowedTools: string[];
  argNames: string[];
  paths: string[];
  modelInvocable: boolean;
  userInvocable: boolean;
  executionMode: "inline" | "fork";
  argumentHint?: string;
  whenToUse?: string;
  model?: string;
  version?: string;
  /** True where the file states an empty tool list, or a restriction that cannot be read. */
  noTools?: boolean;
  /** Other keys are kept as the file spells them. */
  [key: string]: unknown;
}

export interface Diagnostic {
  /** A warning was recovered from. After an error, something that the file says is not in use. */
  severity: "warning" | "error";
  code: string;
  message: string;
  path: string;
  /** From 1. A fault of the whole file is on line 1. */
  line: number;
}

/** Records a diagnostic for the file being read. */
export type Report = (
  severity: Diagnostic["severity"],
  code: string,
  line: number,
  message: string,
) => void;

export interface ParsedDefinition {
  frontmatter: Frontmatter;
  body: string;
  diagnostics: Diagnostic[];
  kind: DefinitionKind;
  dialect: Dialect;
}

export interface Definition {
  slug: string;
  tenantId: string;
  sourceTier: SourceTier;
  frontmatter: Partial<Frontmatter>;
  /** Whatever a `BodyLoader` needs to fetch the body: a path, a row id, a URL. */
  bodyRef: string;
  availabilityPlans?: readonly string[] | undefined;
  enabled?: boolean | undefined;
  /** Default: a skill. */
  kind?: DefinitionKind | undefined;
  /** Default: Claude Code's. */
  dialect?: Dialect | undefined;
}

/** Turns a `bodyRef` into the body, without its frontmatter. May throw. */
export type BodyLoader = (bodyRef: string) => string | Promise<string>;

/** Values by name. Only own keys count. */
export type Values = Readonly<Record<string, string | number | boolean | null | undefined>>;
