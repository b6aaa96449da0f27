/** Each field's spellings across tools, in lower case and without hyphens or underscores. */
const SPELLINGS = {
  name: ["name"],
  description: ["description"],
  argumentHint: ["argumenthint", "argumentshint"],
  whenToUse: ["whentouse"],
  model: ["model"],
  version: ["version"],
  argNames: ["arguments", "argnames"],
  paths: ["paths", "globs", "applyto"],
  alwaysApply: ["alwaysapply"],
  allowedTools: ["allowedtools", "allowedtool", "allowtools", "tools"],
  disallowedTools: [
    "disallowedtools",
    "disallowedtool",
    "disallowtools",
    "deniedtools",
    "denytools",
    "excludetools",
    "excludedtools",
    "blockedtools",
  ],
  permission: ["permission", "permissions"],
  noTools: ["notools"],
  modelInvocable: ["modelinvocable", "infer"],
  notModelInvocable: ["disablemodelinvocation", "hidefromslashcommandtool"],
  userInvocable: ["userinvocable", "userinvokable"],
  notUserInvocable: ["hidden"],
  executionMode: ["executionmode"],
  context: ["context"],
  subtask: ["subtask"],
} as const;

export type Field = keyof typeof SPELLINGS;

const FIELDS = new Map<string, Field>(
  Object.entries(SPELLINGS).flatMap(([field, spellings]) =>
    spellings.map((spelling) => [spelling, field as Field] as const),
  ),
);

export const squash = (key: string): string => key.toLowerCase().replace(/[-_ ]/g, "");

export function fieldOf(key: string): Field | undefined {
  return FIELDS.get(key) ?? FIELDS.get(squash(key));
}

/** Fields that hold free text, where YAML's punctuation is the author's own. */
export function isProse(field: Field | undefined): boolean {
  return field === "description" || field === "whenToUse" || field === "argumentHint";
}
