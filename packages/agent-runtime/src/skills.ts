// How definitions enter a conversation. Skills, commands and agents all load in the same way.
import { matchesPaths, renderDefinition, renderListing } from "@windrow/definitions";
import type { BodyLoader, Definition } from "@windrow/definitions";
import type { Skill } from "./log/events.js";

/** Compaction's ledger, and tool lists such as `Skill(name)`, know a tool of this name. */
export const SKILL_TOOL = "skill";

/** The share of the room that loaded skills may hold. */
export const SKILL_SHARE = 0.5;

export function isFork({ kind, frontmatter }: Pick<Definition, "kind" | "frontmatter">): boolean {
  return kind === "agent" || frontmatter.executionMode === "fork";
}

/**
 * For the system prompt. One with `paths` is listed from the start and refused until it applies,
 * since a listing that changed would break the prompt cache.
 */
export function listingOf(definitions: readonly Definition[], maxTokens: number): string {
  const described = definitions.map(({ slug, frontmatter }) => {
    const { paths = [], description = "" } = frontmatter;
    const scope = paths.length > 0 ? `(For files that match ${paths.join(", ")}.) ` : "";
    return { slug, frontmatter: { ...frontmatter, description: scope + description } };
  });
  const listing = renderListing(described, { maxTokens });
  return listing && `When one of these fits the task, call \`${SKILL_TOOL}\` with it.\n${listing}`;
}

/** The slugs of the definitions whose `paths` cover one of `files`, if there are any. */
export function unlockedBy(
  files: readonly string[],
  definitions: readonly Definition[],
  root: string | undefined,
): string[] | undefined {
  const slugs = definitions
    .filter(({ frontmatter: { paths } }) =>
      files.some((file) => paths?.length && matchesPaths(paths, file, { root })),
    )
    .map(({ slug }) => slug);
  return slugs.length > 0 ? slugs : undefined;
}

export async function loadSkill(
  definition: Definition,
  argumentText: string,
  { loadBody }: { loadBody: BodyLoader },
): Promise<Skill> {
  const { slug, kind, dialect, bodyRef } = definition;
  const { allowedTools = [], disallowedTools = [], noTools = false } = definition.frontmatter;
  const body = renderDefinition({ ...definition, body: await loadBody(bodyRef) }, argumentText);
  const name = slug.replace(/["<>\n]/g, "_");
  const text = `<skill name="${name}">\n${body.trim().replace(/<(?=\/skill)/gi, "<\\")}\n</skill>`;
  const executionMode = isFork(definition) ? "fork" : "inline";
  const frontmatter = { allowedTools, disallowedTools, noTools, executionMode } as const;
  return { slug, kind, dialect, frontmatter, text: text.toWellFormed() };
}
