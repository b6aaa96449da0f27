// From GPT-5.6 on, OpenAI's chat API takes tools only with reasoning turned off. That choice is the
// caller's, so a request with tools goes to the Responses API instead.
import { ModelError } from "../errors/model-error.js";
import type { Model } from "../model.js";

const NO_SUCH_ROUTE: unknown[] = [404, 405, 501];

export function refusesToolsInChat(id: string): boolean {
  const [, major, minor = 0] = /^gpt-(\d|[12]\d)(?:\.(\d+))?\b/.exec(id) ?? [];
  return Number(major) > 5 || (Number(major) === 5 && Number(minor) >= 6);
}

/** A gateway that has no Responses API may translate for itself, so it is then asked through chat. */
export function withResponsesForTools(chat: Model, responses: Model): Model {
  let hasResponses = true;
  return {
    ...chat,
    async *stream(request) {
      if (hasResponses && request.tools?.length) {
        try {
          yield* responses.stream(request);
          return;
        } catch (error) {
          if (!ModelError.isInstance(error) || !NO_SUCH_ROUTE.includes(error.status)) throw error;
          hasResponses = false;
        }
      }
      yield* chat.stream(request);
    },
  };
}
