import type { CompactOptions } from "@windrow/compaction";
import { classifyError } from "@windrow/model-adapters";
import { unstreamedUrl } from "./apis.js";
import { rewrite, withMessages, type Call, type Outgoing } from "./call.js";
import { dig, parseJson } from "./json.js";

const FREE = new Set<unknown>(["text", "text/plain", "auto", "none"]);

type Summarizers = Pick<CompactOptions, "summarize" | "summarizeInContext">;

/** Whether the request's own settings would let the model answer with a whole summary in prose. */
function allowsProse({ api, json: { fields } }: Call, maxTokens: number): boolean {
  const gemini = fields.generationConfig ?? fields.generation_config;
  const shapes = [
    dig(fields, "response_format", "type"),
    dig(fields, "text", "format", "type"),
    dig(fields, "output_config", "format") ?? fields.output_format ?? fields.format,
    dig(gemini, "responseMimeType") ?? dig(gemini, "response_mime_type"),
    dig(fields, "tool_choice", "type") ?? fields.tool_choice,
  ];
  const cap = Number(api.maxOutputTokens(fields));
  return shapes.every((shape) => !shape || FREE.has(shape)) && !(cap > 0 && cap < maxTokens);
}

/** Asks the request's own model, with the request's own key. */
export function createSummarizers(call: Call): Summarizers {
  const { api, json } = call;

  async function ask(
    outgoing: Outgoing & { headers: Headers },
    signal?: AbortSignal,
  ): Promise<string> {
    outgoing.headers.set("accept", "application/json");
    const response = await call.send({ ...outgoing, url: unstreamedUrl(call.url), signal });
    const { status } = response;
    const body = await response.text();
    // The cause goes to the log, so it does not quote the upstream, which may quote the request.
    if (!response.ok) {
      throw new Error(`the upstream answered ${status} (${classifyError({ status, body }).kind})`);
    }
    const parts = [api.answer(parseJson(body))]
      .flat()
      .flatMap((each) => api.format.read(each).parts);
    if (parts.some(({ type }) => type === "tool-call")) throw new Error("the model called a tool");
    return parts.map((part) => (part.type === "text" ? part.text : "")).join("");
  }

  return {
    summarize(text, { signal, maxTokens }) {
      const messages = api.format.write([{ role: "user", parts: [{ type: "text", text }] }]);
      return ask(
        rewrite(call, { ...api.question(json.fields, maxTokens), [api.field]: messages }),
        signal,
      );
    },
    // Where this throws, `summarize` is asked.
    async summarizeInContext(messages, { signal, maxTokens, requestPatch }) {
      if (!allowsProse(call, maxTokens)) throw new Error("the request's settings allow no summary");
      return ask(withMessages(call, { messages, requestPatch }, api.unstreamed), signal);
    },
  };
}
