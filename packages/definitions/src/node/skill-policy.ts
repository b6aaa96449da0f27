// Codex keeps a skill's policy beside it: https://developers.openai.com/codex/skills
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { DefinitionError, toDiagnostic } from "../errors.js";
import { asBoolean } from "../parse/values.js";
import { isMap, readYaml } from "../parse/yaml.js";
import type { Diagnostic } from "../types.js";
import { readText } from "./files.js";

/** Whether only the user may invoke the skill. A policy that cannot be read says so too. */
export async function isForUserOnly(skill: string, diagnostics: Diagnostic[]): Promise<boolean> {
  const path = join(dirname(skill), "agents", "openai.yaml");
  if (!existsSync(path)) return false;
  try {
    const yaml = readYaml((await readText(path)).text);
    if (!yaml.ok)
      throw new DefinitionError("unreadable", "it is not valid YAML", path, yaml.line + 1);
    const { policy } = isMap(yaml.value) ? yaml.value : {};
    return isMap(policy) && !asBoolean(policy.allow_implicit_invocation ?? true);
  } catch (error) {
    const fault = toDiagnostic(error, path);
    diagnostics.push({
      ...fault,
      message: `${fault.message}, so the model may not invoke the skill`,
    });
    return true;
  }
}
