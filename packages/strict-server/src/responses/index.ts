import { newKey } from "../signing.js";
import type { Problem } from "../types.js";
import { namedEvent, openAiError, type Wire } from "../wire.js";
import { render } from "./reply.js";
import { Body, toPrompt, type Item } from "./request.js";
import { notFound, sequenceProblems } from "./rules.js";
import { signatureProblems } from "./signatures.js";

const MAX_STORED_ITEMS = 100_000;
const MAX_STORED_RESPONSES = 64;

function store<T>(map: Map<string, T>, key: string, value: T, limit: number): void {
  map.set(key, value);
  if (map.size > limit) map.delete(map.keys().next().value ?? key);
}

export function responsesWire(): Wire {
  const items = new Map<string, Item>();
  const histories = new Map<string, Item[]>();

  /** Puts in what the request only refers to. */
  function resolve({ input, previous_response_id: previous }: Body, problems: Problem[]): Item[] {
    const history = previous ? histories.get(previous) : [];
    if (!history) {
      const message = `Previous response with id '${previous}' not found.`;
      problems.push({ rule: "response-not-found", path: "previous_response_id", message });
    }
    const resolved = input.map((item, index) => {
      if (item.type !== "item_reference") return item;
      const stored = items.get(item.id ?? "");
      if (!stored) problems.push(notFound(index, item));
      return stored ?? item;
    });
    return [...(history ?? []), ...resolved];
  }

  return {
    open(json) {
      const body = Body.parse(json);
      const problems: Problem[] = [];
      body.input = resolve(body, problems);
      return {
        prompt: toPrompt(body),
        problems: [...problems, ...sequenceProblems(body, {}), ...signatureProblems(body.input)],
        maxOutputTokens: body.max_output_tokens ?? undefined,
        reservesOutput: false,
        truncates: body.truncation === "auto",
        render(answer) {
          const { id, output, ...rendered } = render(answer, body);
          if (body.store !== false) {
            for (const item of output) store(items, item.id, item, MAX_STORED_ITEMS);
            store(histories, id, [...body.input, ...output], MAX_STORED_RESPONSES);
          }
          return rendered;
        },
      };
    },
    overflow: () => ({
      status: 400,
      code: "context_length_exceeded",
      param: "input",
      message:
        "Your input exceeds the context window of this model. Please adjust your input and try again.",
    }),
    errorBody: (failure) => ({ error: openAiError(failure) }),
    errorEvents(failure) {
      const error = { code: failure.code ?? "server_error", message: failure.message };
      const response = {
        id: `resp_${newKey()}`,
        object: "response",
        status: "failed",
        error,
        output: [],
      };
      return [
        namedEvent({
          type: "error",
          sequence_number: 2,
          error: { ...openAiError(failure), ...error },
        }),
        namedEvent({ type: "response.failed", sequence_number: 3, response }),
      ];
    },
  };
}
