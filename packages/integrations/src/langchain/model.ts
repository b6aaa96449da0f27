import type { Summarize } from "@windrow/compaction";
import type { RequestPatch } from "@windrow/messages";
import type { ModelRequest } from "langchain";
import { fieldsOf, isFields, textOf, type Fields } from "../core/fields.js";
import { mayBindThinking } from "../core/thinking.js";

export type Model = ModelRequest["model"];

/** The chat model that a name such as "anthropic:claude-sonnet-5-5" stands for. */
export async function resolved(model: Model): Promise<Model> {
  const lazy = model as { _getModelInstance?: () => Promise<Model> };
  return (await lazy._getModelInstance?.()) ?? model;
}

/** The chat model itself, inside whatever `withConfig` put around it. */
function innermost(model: unknown): Fields {
  const fields = fieldsOf(model);
  return isFields(fields.bound) ? innermost(fields.bound) : fields;
}

export function idOf(model: Model): string | undefined {
  const { model: id, modelName } = innermost(model);
  return textOf(id ?? modelName);
}

/** `ChatAnthropic` has no option for one call's thinking, so the patch goes in a copy of the model. */
export function patched<M extends object>(model: M, patch: RequestPatch): M {
  const copy = (changes: Fields): M => Object.assign(Object.create(model) as M, changes);
  const { bound, betas, invocationKwargs, thinking, thinkingExplicitlySet } = fieldsOf(model);
  if (isFields(bound)) return copy({ bound: patched(bound, patch) });
  if (thinkingExplicitlySet === undefined || !mayBindThinking(String(fieldsOf(model).model))) {
    return model;
  }
  const extra = fieldsOf(invocationKwargs);
  const own = fieldsOf(extra.thinking ?? (thinkingExplicitlySet && thinking));
  return copy({
    betas: [...(Array.isArray(betas) ? (betas as string[]) : []), patch.headers["anthropic-beta"]],
    invocationKwargs: { ...extra, thinking: { ...fieldsOf(patch.body.thinking), ...own } },
  });
}

export function summarizeWith(model: Model): Summarize {
  return async (prompt, { signal }) => {
    // The tag keeps the summary out of the agent's stream of messages.
    const config = { signal, tags: ["nostream"], metadata: { lc_source: "summarization" } };
    const reply: unknown = await model.invoke(prompt, config);
    return textOf(reply) ?? textOf(fieldsOf(reply).text) ?? "";
  };
}
