// `recall` and `skill`. Both can be run again after a crash, so neither claims its call.
import { recall } from "@windrow/compaction";
import { messageOf } from "../errors.js";
import type { Skill } from "../log/events.js";
import { originalMessages, type Result } from "../log/messages.js";
import { isFork, loadSkill } from "../skills.js";
import { recallInput, skillInput } from "../tools/built-in.js";
import { resultLimit, type Answer } from "../tools/result.js";
import type { ToolContext } from "../tools/tool.js";
import { preambleOf, type Context } from "./context.js";
import { runFork, type Drive, type Waiting } from "./fork.js";

const RECALL_TOKENS = 2000;

export const failed = (error: unknown): Result => ({ output: messageOf(error), isError: true });

export async function recallFromLog(context: Context, input: unknown): Promise<Answer> {
  const { store, counting } = context.settings;
  const { query, offset } = recallInput.parse(input);
  const messages = originalMessages(await store.read(context.log.ref));
  const maxTokens = Math.min(resultLimit(context), RECALL_TOKENS);
  return { output: recall(messages, query, { ...counting, offset, maxTokens }) };
}

export async function useSkill(
  context: Context,
  input: unknown,
  { idempotencyKey: key }: ToolContext,
  drive: Drive,
): Promise<Answer | Waiting> {
  const { name, arguments: given, file } = skillInput.parse(input);
  const options = context.settings.definitions;
  const { unlocked, skills } = context.log.state;
  const definition = preambleOf(context).definitions.find(({ slug }) => slug === name);
  const isLoaded = skills.some(({ slug }) => slug === name);
  // A skill that only the user may invoke still needs its files once the user has.
  const isHidden = definition?.frontmatter.modelInvocable === false && !(file && isLoaded);
  if (!options || !definition || isHidden) return failed(`There is no definition ${name} to load.`);
  const { paths = [] } = definition.frontmatter;
  if (paths.length > 0 && !unlocked.includes(name) && !isLoaded) {
    return failed(`${name} applies only once you work on a file that matches ${paths.join(", ")}.`);
  }

  let skill: Skill;
  try {
    if (file && options.readResource) {
      if (!isLoaded) return failed(`Load ${name} first, with no file.`);
      return { output: await options.readResource(definition.bodyRef, file) };
    }
    skill = await loadSkill(definition, given ?? "", options);
  } catch (error) {
    return failed(error);
  }
  if (!isFork(skill)) return { output: skill.text, skill };
  return runFork(context, { skill, task: `/${name} ${given ?? ""}`.trim(), key }, drive);
}
