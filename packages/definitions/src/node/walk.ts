import { existsSync } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { DefinitionError, toDiagnostic } from "../errors.js";
import { isDefinitionFile, locate } from "../parse/location.js";
import type { Diagnostic } from "../types.js";
import { isInside, onDisk } from "./files.js";
import type { Place } from "./places.js";

const MAX_DEPTH = 16;
const MAX_FOLDERS = 50_000;
const SKIPPED = /^(node_modules|\.git|\._.*|(readme|changelog|license|contributing)\.md)$/i;

export interface Found {
  path: string;
  /** With links resolved. Undefined for a link that may not or cannot be followed. */
  real?: string;
  place: Place;
}

/** The definition files in these places, in a fixed order, each once however it is linked. */
export async function findFiles(places: Place[], diagnostics: Diagnostic[]): Promise<Found[]> {
  const found: Found[] = [];
  const seen = new Set<string>();
  let folders = 0;

  async function visit(path: string, place: Place, depth: number, parent?: string): Promise<void> {
    try {
      const real = await onDisk(path, realpath(path));
      if (seen.has(real)) return;
      if ((await onDisk(path, stat(real))).isDirectory()) {
        await visitFolder(path, real, place, depth);
      } else if (depth === 0 && !isDefinitionFile(path)) {
        throw new DefinitionError(
          "unreadable",
          "expected a folder, or a .md, .mdc or .toml file",
          path,
        );
      } else if (depth === 0 || isWanted(path, place)) {
        const warning = await checkLinks({ path, real, place }, dirname(real) !== parent);
        if (warning) diagnostics.push(warning);
        seen.add(real);
        found.push({ path, real, place });
      }
    } catch (error) {
      diagnostics.push(toDiagnostic(error, path));
      if (isWanted(path, place)) found.push({ path, place });
    }
  }

  async function visitFolder(
    path: string,
    real: string,
    place: Place,
    depth: number,
  ): Promise<void> {
    if (depth > MAX_DEPTH || ++folders > MAX_FOLDERS) {
      if (depth <= MAX_DEPTH && folders > MAX_FOLDERS + 1) return;
      const reason = `not searched: the limit is ${MAX_FOLDERS} folders, ${MAX_DEPTH} deep`;
      throw new DefinitionError("too_large", reason, path);
    }
    seen.add(real);
    const entries = await onDisk(path, readdir(real, { withFileTypes: true }));
    const names = entries
      .filter((entry) => !entry.isFile() || isDefinitionFile(entry.name))
      .map((entry) => entry.name)
      .sort();
    // All else in a skill's folder is that skill's resources.
    const isOwnFolder = depth > 0 || place.isNamed;
    const skill = isOwnFolder && names.find((name) => locate(join(path, name)).kind === "skill");
    for (const name of skill ? [skill] : names.filter((name) => !SKIPPED.test(name))) {
      await visit(join(path, name), place, depth + 1, real);
    }
  }

  for (const place of places) {
    if (place.isNamed || existsSync(place.path)) await visit(place.path, place, 0);
  }
  return found;
}

/** Only what lies at or below the place tells: a project may itself be in a folder named `agents`. */
function isWanted(path: string, place: Place): boolean {
  if (!isDefinitionFile(path)) return false;
  const within = relative(dirname(place.path), path);
  if (/\.toml$/i.test(path)) return /(^|[\\/])commands?[\\/]/i.test(within);
  if (locate(within).kind) return true;
  for (
    let folder = dirname(path);
    place.isNamed && !isProjectRoot(folder);
    folder = dirname(folder)
  ) {
    if (folder === place.path) return true;
  }
  return false;
}

// Other Markdown in a repository, a plugin or `skills/` is documentation.
function isProjectRoot(folder: string): boolean {
  const marks = [".git", ".claude", ".github", "package.json", "skills", "commands", "agents"];
  return (
    /^skills?$/i.test(basename(folder)) || marks.some((mark) => existsSync(join(folder, mark)))
  );
}

/**
 * A cloned project must not get a private file into a prompt by linking to it or to its folder.
 * A shared skill is let through with a warning, since nobody names a private file SKILL.md.
 */
async function checkLinks(
  { path, real, place: { boundary } }: Required<Found>,
  isOwnLink: boolean,
): Promise<Diagnostic | undefined> {
  if (!boundary) return undefined;
  const isWithin = isInside(await onDisk(boundary, realpath(boundary)), real);
  if (isWithin && isDefinitionFile(real)) return undefined;
  if (isWithin)
    throw new DefinitionError(
      "outside_folder",
      "it links to a file that is not a definition",
      path,
    );
  const where = `a link leads to ${dirname(real)}, outside ${boundary}`;
  if (!isOwnLink && locate(path).kind === "skill") {
    const message = `${where}; the skill there is loaded`;
    return { severity: "warning", code: "outside_folder", message, path: dirname(path), line: 1 };
  }
  const reason = `not loaded: ${where}; if you trust that folder, name it yourself`;
  throw new DefinitionError("outside_folder", reason, path);
}
