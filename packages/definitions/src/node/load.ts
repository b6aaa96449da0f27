import { realpath } from "node:fs/promises";
import { dirname, relative } from "node:path";
import { DefinitionError, toDiagnostic } from "../errors.js";
import { parseDefinition } from "../parse/definition.js";
import { locate } from "../parse/location.js";
import { asBoolean } from "../parse/values.js";
import type { Definition, Diagnostic, ParsedDefinition } from "../types.js";
import { onDisk, readInside, readText } from "./files.js";
import { type LoadOptions, placesFor } from "./places.js";
import { findFiles, type Found } from "./walk.js";

/** Enough for nearly every header. */
const HEAD_BYTES = 8192;
const PRECEDENCE = ["skill", "command", "agent", "rule"];

/** Its `bodyRef` is the file's absolute path. */
export type LoadedDefinition = Definition &
  Pick<ParsedDefinition, "frontmatter" | "kind" | "dialect">;

export interface LoadedDefinitions {
  /** Every file found, shadowed ones too: give them to a `DefinitionResolver`. */
  definitions: LoadedDefinition[];
  diagnostics: Diagnostic[];
  /** Reads a body now. It opens only the files in `definitions`. */
  loadBody: (bodyRef: string) => Promise<string>;
  /** Reads a text file in a skill's own folder. */
  readResource: (bodyRef: string, path: string) => Promise<string>;
}

/** Finds the definition files of a project and a user. A bad file is a diagnostic, never a throw. */
export async function loadDefinitions(options: LoadOptions = {}): Promise<LoadedDefinitions> {
  const { tenantId = "local", project } = options;
  if (project) await onDisk(project, realpath(project));
  const diagnostics: Diagnostic[] = [];
  const definitions: LoadedDefinition[] = [];
  const realPaths = new Map<string, string>();

  for (const file of await findFiles(placesFor(options), diagnostics)) {
    try {
      const { diagnostics: faults, frontmatter, kind, dialect } = await readHeader(file.path);
      for (const fault of faults) diagnostics.push(fault);
      const isOff = asBoolean(frontmatter.disable) || asBoolean(frontmatter.enabled) === false;
      realPaths.set(file.path, file.real);
      definitions.push({
        slug: slugOf(file, { frontmatter, kind, dialect }),
        tenantId,
        sourceTier: file.place.tier,
        // A copy, because a slice of the file's text would keep all of that text in memory.
        frontmatter: structuredClone(frontmatter),
        bodyRef: file.path,
        kind,
        dialect,
        ...(isOff && { enabled: false }),
      });
    } catch (error) {
      diagnostics.push(toDiagnostic(error, file.path));
    }
  }
  definitions.sort((a, b) => PRECEDENCE.indexOf(a.kind) - PRECEDENCE.indexOf(b.kind));
  separateSlugs(definitions);

  async function confirm(bodyRef: string): Promise<void> {
    const real = realPaths.get(bodyRef);
    if (real && real === (await onDisk(bodyRef, realpath(bodyRef)))) return;
    throw new DefinitionError("outside_folder", "it is not a file that was loaded", bodyRef);
  }
  return {
    definitions,
    diagnostics,
    async loadBody(bodyRef) {
      await confirm(bodyRef);
      return parseDefinition(bodyRef, (await readText(bodyRef)).text).body;
    },
    async readResource(bodyRef, path) {
      await confirm(bodyRef);
      if (locate(bodyRef).kind === "skill") return readInside(dirname(bodyRef), path);
      throw new DefinitionError("outside_folder", "only a skill has a folder of its own", bodyRef);
    },
  };
}

async function readHeader(path: string): Promise<ParsedDefinition> {
  const { text, isWhole } = await readText(path, HEAD_BYTES);
  // The head will do if the header closes in it, early enough to show the first paragraph too.
  const closesInHead = /^---\s[^]*?\n---\r?\n[^]{1024}/.test(text) && !/\.toml$/i.test(path);
  return parseDefinition(path, isWhole || closesInHead ? text : (await readText(path)).text);
}

function slugOf(
  { path, place }: Found,
  { frontmatter, kind, dialect }: Pick<ParsedDefinition, "frontmatter" | "kind" | "dialect">,
): string {
  const { name } = locate(path);
  const { namespace } = locate(relative(dirname(place.path), path));
  const goesByFile = kind === "rule" || (kind === "command" && dialect !== "copilot");
  const isTypable = /^[\p{L}\p{N}_][\p{L}\p{N}_.:-]*$/u.test(frontmatter.name);
  const own = goesByFile ? [...namespace, name].join(":") : isTypable ? frontmatter.name : name;
  const parts = [
    place.prefix,
    kind === "rule" && "rule",
    own.replace(/[^\p{L}\p{M}\p{N}_.:-]+/gu, "-"),
  ];
  return parts.filter(Boolean).join(":");
}

/** Rules add up rather than shadow each other, and an agent may share its name with a command. */
function separateSlugs(definitions: LoadedDefinition[]): void {
  const invocable = new Set<string>();
  const rules = new Map<string, number>();
  for (const definition of definitions) {
    const { slug, kind } = definition;
    if (kind === "rule") {
      const count = (rules.get(slug) ?? 0) + 1;
      rules.set(slug, count);
      if (count > 1) definition.slug = `${slug}:${count}`;
    } else if (kind !== "agent") invocable.add(slug);
    else if (invocable.has(slug)) definition.slug = `agent:${slug}`;
  }
}
