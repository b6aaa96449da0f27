import { realpath } from "node:fs/promises";
import { dirname, relative } from "node:path";
import { DefinitionError, toDiagnostic } from "../errors.js";
import { parseDefinition } from "../parse/definition.js";
import { locate } from "../parse/location.js";
import { asBoolean } from "../parse/values.js";
import type { Definition, Diagnostic, ParsedDefinition } from "../types.js";
import { onDisk, readInside, readText } from "./files.js";
import { type LoadOptions, placesFor } from "./places.js";
import { isForUserOnly } from "./skill-policy.js";
import { findFiles, type Found } from "./walk.js";

/** Enough for nearly every header. */
const HEAD_BYTES = 8192;
const PRECEDENCE = ["skill", "command", "agent", "rule"];

type Header = Pick<ParsedDefinition, "frontmatter" | "kind" | "dialect">;

/** Its `bodyRef` is the file's absolute path. */
export type LoadedDefinition = Definition & Header;

export interface LoadedDefinitions {
  /** Every file found, shadowed ones too: give them to a `DefinitionResolver`. */
  definitions: LoadedDefinition[];
  diagnostics: Diagnostic[];
  /** Reads a body now. It opens only files that were found. */
  loadBody: (bodyRef: string) => Promise<string>;
  /** Reads a text file in a skill's own folder. */
  readResource: (bodyRef: string, path: string) => Promise<string>;
}

/** Finds the definition files of a project and a user. A bad file is a diagnostic, never a throw. */
export async function loadDefinitions(options: LoadOptions = {}): Promise<LoadedDefinitions> {
  const { tenantId = "local", project } = options;
  if (project) await onDisk(project, realpath(project));
  const diagnostics: Diagnostic[] = [];
  const all: LoadedDefinition[] = [];
  const broken = new Set<LoadedDefinition>();
  const realPaths = new Map<string, string>();

  for (const file of await findFiles(placesFor(options), diagnostics)) {
    let parsed: ParsedDefinition | undefined;
    if (file.real) {
      realPaths.set(file.path, file.real);
      try {
        parsed = await readHeader(file.path);
        for (const fault of parsed.diagnostics) diagnostics.push(fault);
      } catch (error) {
        diagnostics.push(toDiagnostic(error, file.path));
      }
    }
    const { frontmatter, kind, dialect } = parsed ?? (await standIn(file));
    if (parsed && kind === "skill" && (await isForUserOnly(file.path, diagnostics))) {
      frontmatter.modelInvocable = false;
    }
    const { disable, disabled, enabled } = frontmatter;
    const isOff = asBoolean(disable) || asBoolean(disabled) || asBoolean(enabled) === false;
    const definition = {
      slug: slugOf(file, { frontmatter, kind, dialect }),
      tenantId,
      sourceTier: file.place.tier,
      // A copy, because a slice of the file's text would keep all of that text in memory.
      frontmatter: structuredClone(frontmatter),
      bodyRef: file.path,
      kind,
      dialect,
      ...((isOff || !parsed) && { enabled: false }),
    };
    all.push(definition);
    if (!parsed) broken.add(definition);
  }
  all.sort((a, b) => PRECEDENCE.indexOf(a.kind) - PRECEDENCE.indexOf(b.kind));
  separateSlugs(all);
  // A file may replace another to restrict it, so breaking it must not bring the other back.
  const working = new Set(all.filter((one) => !broken.has(one)).map(({ slug }) => slug));
  const definitions = all.filter(({ slug }) => working.has(slug));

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
  const closesInHead = /^---\s+\w[^]*?\n---\r?\n[^]{1024}/.test(text) && !/\.toml$/i.test(path);
  return parseDefinition(path, isWhole || closesInHead ? text : (await readText(path)).text);
}

/** What can still be told of a file that does not load: enough to know its slug. */
async function standIn({ path, real }: Found): Promise<Header> {
  const { kind = "command", dialect, name } = locate(path);
  const head = real ? await readText(path, HEAD_BYTES).catch(() => undefined) : undefined;
  const stated = /^name: *["']?([^\r\n"']+)/im.exec(head?.text ?? "")?.[1]?.trim();
  const { frontmatter } = parseDefinition("", "");
  return { frontmatter: { ...frontmatter, name: stated ?? name }, kind, dialect };
}

function slugOf({ path, place }: Found, { frontmatter, kind, dialect }: Header): string {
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
