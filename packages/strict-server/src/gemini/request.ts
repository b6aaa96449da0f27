import * as z from "zod";
import { GEMINI_CALL_ORDER, GEMINI_NO_SIGNATURE } from "../chat/rules.js";
import type { Problem, Prompt, RuleOptions, Step } from "../types.js";
import { lines, step } from "../wire.js";

const Named = z.object({ id: z.string().optional(), name: z.string() });

const Part = z.object({
  text: z.string().optional(),
  thought: z.boolean().optional(),
  thoughtSignature: z.string().optional(),
  inlineData: z.unknown().optional(),
  fileData: z.unknown().optional(),
  functionCall: Named.extend({ args: z.unknown().optional() }).optional(),
  functionResponse: Named.extend({ response: z.unknown().optional() }).optional(),
});
const Content = z.object({
  role: z.enum(["user", "model", "function"]).default("user"),
  parts: z.array(Part),
});
type Content = z.infer<typeof Content>;

const Declaration = z.object({
  name: z.string(),
  description: z.string().default(""),
  parameters: z.unknown().optional(),
  parametersJsonSchema: z.unknown().optional(),
});

export const Body = z.object({
  model: z.string().default(""),
  systemInstruction: z.union([z.string(), z.object({ parts: z.array(Part) })]).optional(),
  contents: z.array(Content).min(1),
  generationConfig: z.object({ maxOutputTokens: z.int().positive().optional() }).optional(),
  tools: z.array(z.object({ functionDeclarations: z.array(Declaration).default([]) })).default([]),
});
export type Body = z.infer<typeof Body>;

const callsIn = (content?: Content): Content["parts"] =>
  content?.role === "model" ? content.parts.filter((part) => part.functionCall) : [];
const responsesIn = (content?: Content): number =>
  content?.parts.filter((part) => part.functionResponse).length ?? 0;

export function* sequenceProblems({ contents }: Body, options: RuleOptions): Generator<Problem> {
  const lastUserText = contents.findLastIndex(
    ({ role, parts }) => role === "user" && parts.some((part) => part.text),
  );
  for (const [index, content] of contents.entries()) {
    const at = (rule: string, message: string): Problem => ({
      rule,
      path: `contents[${index}]`,
      message,
    });
    const [before, after] = [contents[index - 1], contents[index + 1]];
    const mismatch =
      "Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.";
    if (!content.parts.length) yield at("empty-message", "contents.parts must not be empty.");
    if (responsesIn(content) > callsIn(before).length) yield at("orphan-result", mismatch);

    const calls = callsIn(content);
    if (!calls.length) continue;
    if (!before || before.role === "model") yield at("call-order", GEMINI_CALL_ORDER);
    const onlyResponsesFollow =
      index >= contents.length - 2 && responsesIn(after) === (after?.parts.length ?? 0);
    if (responsesIn(after) < calls.length && !(options.allowPendingCalls && onlyResponsesFollow))
      yield at("missing-result", mismatch);
    if (options.thoughtSignatures && index > lastUserText && !calls[0]?.thoughtSignature)
      yield at("missing-signature", GEMINI_NO_SIGNATURE);
  }
}

function toSteps(role: Step["role"], parts: Content["parts"]): Step[] {
  const results = parts.flatMap(({ functionResponse: result }) =>
    result
      ? step("tool", {
          text: JSON.stringify(result.response ?? {}),
          callId: result.id ?? result.name,
        })
      : [],
  );
  const rest = step(role, {
    text: lines(parts.map((part) => (part.thought ? "" : part.text))),
    reasoning: lines(parts.map((part) => (part.thought ? part.text : ""))),
    images: parts.filter((part) => part.inlineData ?? part.fileData).length,
    calls: parts.flatMap(({ functionCall: call }) =>
      call
        ? { id: call.id ?? call.name, name: call.name, arguments: JSON.stringify(call.args ?? {}) }
        : [],
    ),
  });
  return results.length === parts.length ? results : [...results, rest];
}

export function toPrompt({ model, systemInstruction: system, contents, tools }: Body): Prompt {
  return {
    api: "gemini",
    model,
    steps: [
      ...toSteps("system", typeof system === "string" ? [{ text: system }] : (system?.parts ?? [])),
      ...contents.flatMap(({ role, parts }) =>
        toSteps(role === "model" ? "assistant" : "user", parts),
      ),
    ],
    tools: tools
      .flatMap((tool) => tool.functionDeclarations)
      .map(({ name, description, parameters, parametersJsonSchema }) => ({
        name,
        description,
        parameters: parameters ?? parametersJsonSchema,
      })),
  };
}
