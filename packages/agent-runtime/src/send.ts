import { compact, createLimits } from "@windrow/compaction";
import { parseInvocation } from "@windrow/definitions";
import type { MediaPart, Message, TextPart } from "@windrow/messages";
import * as z from "zod";
import { AgentError, check } from "./errors.js";
import type { UserEvent } from "./log/events.js";
import type { Log } from "./log/log.js";
import { textOf } from "./log/messages.js";
import { hasAttachments } from "./log/withheld.js";
import { askForOutput } from "./output.js";
import { recalled } from "./recalled.js";
import { mediaPart, readSchema, type Schema } from "./schemas.js";
import { isFork, loadSkill, unlockedBy } from "./skills.js";
import { preambleOf, type Context } from "./steps/context.js";

/** Text that starts with `/name` invokes that definition, if the tenant has one. */
export type Input = string | readonly (TextPart | MediaPart)[];

export interface SendOptions {
  /** Which definitions apply, until the next message. */
  plan?: string | undefined;
  /** Files that the user has open or has named, for definitions with `paths`. */
  files?: readonly string[] | undefined;
  /** A message is not stored again if one of the last 64 had this id. Default: a random one. */
  messageId?: string | undefined;
  /** A zod 4 schema or a JSON Schema that the answer must fit. The result then has `output`. */
  output?: Schema | undefined;
}

const words = z.string().regex(/\S/, "must not be blank");
const partsSchema = z
  .array(
    z.discriminatedUnion("type", [z.object({ type: z.literal("text"), text: words }), mediaPart]),
    "must be text, or a list of text and media parts",
  )
  .min(1);
const optionsSchema = z.object({
  plan: z.string().optional(),
  files: z.array(z.string()).optional(),
  messageId: z.string().min(1).max(400).optional(),
});

/** Stores a user's message, and resolves to its id. */
export async function send(context: Context, input: Input, options: SendOptions): Promise<string> {
  const { settings, log } = context;
  check(typeof input === "string" ? words : partsSchema, input, "input");
  check(optionsSchema, options, "options");
  settings.warnOfUnknown(options, "run", "options");
  const { plan, files = [], messageId: id = crypto.randomUUID() } = options;
  const given: Input = typeof input === "string" ? [{ type: "text", text: input }] : input;
  const parts = given.map((part) =>
    part.type === "text" ? { ...part, text: part.text.toWellFormed() } : part,
  );
  const definitions = settings.resolver.resolve({ tenantId: log.ref.tenantId, plan });
  const unlocked = unlockedBy(files, definitions, settings.definitions?.root);
  const event: UserEvent = { type: "user", id, message: { role: "user", parts }, plan, unlocked };
  if (options.output !== undefined)
    event.output = readSchema(options.output, "options.output").json;
  const notes = [
    await recalled(context, textOf(event.message)),
    event.output && askForOutput(event.output),
  ].filter((note) => note !== undefined);
  if (notes.length > 0) event.notes = notes;

  const typed = parts[0]?.type === "text" ? parts[0].text : "";
  const invocation = parseInvocation(typed);
  const definition = definitions.find(({ slug }) => slug === invocation?.slug);
  if (invocation && definition && settings.definitions) {
    if (definition.frontmatter.userInvocable === false) {
      throw new AgentError("not_invocable", `Only the model can invoke ${definition.slug}.`);
    }
    event.skill = await loadSkill(definition, invocation.argumentText, settings.definitions);
    if (isFork(definition)) event.fork = { task: typed, key: crypto.randomUUID() };
    else parts.push({ type: "text", text: event.skill.text });
  }
  if (hasAttachments(event.message)) await checkRoom(context, event.message);
  await appendOnce(log, event);
  return id;
}

/** Throws compaction's error, which gives the sizes, for a message that could not fit even alone. */
async function checkRoom(context: Context, message: Message): Promise<void> {
  const { system, tools } = preambleOf(context);
  const maxTokens = createLimits(context.settings.bounds).room().budget;
  await compact([message], { ...context.settings.counting, system, tools, maxTokens });
}

export async function appendOnce(log: Log, event: UserEvent): Promise<void> {
  await log.append((state) => (state.recentMessageIds.includes(event.id) ? undefined : event));
}
