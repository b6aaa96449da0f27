import { toDiagnostic } from "../errors.js";
import type { Diagnostic } from "../types.js";
import { readStated, type Stated } from "./definition.js";
import { locate } from "./location.js";
import { isMap } from "./yaml.js";

/** Every diagnostic of a file, with the Agent Skills limits for a skill. A bad file never throws. */
export function checkDefinition(path: string, text: string): Diagnostic[] {
  try {
    const stated = readStated(path, text);
    const { kind, name } = locate(path);
    const limits = kind === "skill" ? skillLimits(stated, name, path) : [];
    if (kind === "skill" && !path.endsWith("SKILL.md")) {
      const message =
        "name the file SKILL.md, in capitals, or other tools will not find it on Linux";
      limits.push({ severity: "warning", code: "skill_file_name", message, path, line: 1 });
    }
    if (!stated.body) {
      const message = "the body is empty";
      limits.push({ severity: "warning", code: "empty_body", message, path, line: 1 });
    }
    return [...stated.diagnostics, ...limits].sort((a, b) => a.line - b.line);
  } catch (error) {
    return [toDiagnostic(error, path)];
  }
}

// https://agentskills.io/specification. What other tools load all the same is only a warning.
function skillLimits({ frontmatter, entries }: Stated, folder: string, path: string): Diagnostic[] {
  const found: Diagnostic[] = [];
  const add = (severity: Diagnostic["severity"], key: string, fault: string): void => {
    const line = entries?.find((entry) => entry.key.toLowerCase() === key)?.line ?? 1;
    found.push({ severity, code: `skill_${key}`, message: `"${key}" ${fault}`, path, line });
  };
  const limit = (key: string, most: number): void => {
    const value = frontmatter[key];
    const length = typeof value === "string" ? [...value].length : 0;
    if (length > most) add("error", key, `has ${length} characters; the limit is ${most}`);
  };

  const { name, description, metadata } = frontmatter;
  if (!name) add("warning", "name", "is missing, so the folder's name is used");
  else if (!/^[\p{Ll}\p{Lo}\p{N}]+(-[\p{Ll}\p{Lo}\p{N}]+)*$/u.test(name)) {
    add("error", "name", "may hold only lowercase letters, digits and single inner hyphens");
  } else if (name.normalize() !== folder.normalize()) {
    add("warning", "name", `differs from the folder's name, "${folder}"`);
  }
  if (!description) add("error", "description", "is missing; a model picks a skill by it");
  limit("name", 64);
  limit("description", 1024);
  limit("compatibility", 500);
  const isStringMap =
    isMap(metadata) && Object.values(metadata).every((v) => typeof v === "string");
  if (metadata != null && !isStringMap) add("warning", "metadata", "should map names to strings");
  return found;
}
