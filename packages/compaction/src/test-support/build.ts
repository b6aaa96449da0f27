import { aiSdk, anthropic, gemini, openaiChat, openaiResponses, windrow } from "@windrow/messages";
import { problemsIn } from "@windrow/strict-server";
import { countTokens } from "@windrow/tokens/o200k";
import { handOver } from "../hand-over.js";
import { readRecap } from "../recap/read.js";

export const FORMATS = [windrow, openaiChat, openaiResponses, anthropic, gemini, aiSdk];
export const count = countTokens;

export const say = (role, text) => ({ role, parts: [{ type: "text", text }] });
export const user = (text) => say("user", text);
export const assistant = (text) => say("assistant", text);

let calls = 0;
const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** A call and its result, as two messages. `before` is what the assistant's message holds first. */
export function step(name, input, output, { isError = false, before = [] } = {}) {
  const id = `call${String(++calls).padStart(5, "0")}`;
  return [
    { role: "assistant", parts: [...before, { type: "tool-call", id, name, input: text(input) }] },
    {
      role: "tool",
      parts: [{ type: "tool-result", id, name, output: text(output), ...(isError && { isError }) }],
    },
  ];
}

export const thinking = (text, signature = `sig-${text.slice(0, 12)}`) => ({
  type: "reasoning",
  text,
  signature,
  issuer: "anthropic",
});

export const times = (length, make) => Array.from({ length }, (_, index) => make(index)).flat();

/** About `tokens` tokens of lines that differ for each `seed`. */
export const filler = (tokens, seed = 0) =>
  times(Math.ceil(tokens / 12), (line) => `row ${line} of listing ${seed}: all quiet here`).join(
    "\n",
  );

/** Steps that each read a file of about `tokens` tokens. */
export const busywork = (steps, tokens = 300, tag = "m") =>
  times(steps, (index) =>
    step("read_file", { path: `src/${tag}${index}.ts` }, filler(tokens, index)),
  );

/** A recap of the steps, with room for all that they hold. */
export const recapOf = (...steps) => handOver(steps.flat(), { maxTokens: 8000, count });
export const factsIn = (result) => readRecap(result.recap).facts;
export const saidIn = (result, by = "user") =>
  factsIn(result).events.filter((event) => event.by === by);
export const requestsIn = (result) => saidIn(result).map(({ text }) => text);
export const filesIn = (result, status) =>
  factsIn(result).files.flatMap((file) => (file.status === status ? file.path : []));

/** Exchanges in which nothing worth keeping is said. */
export const smallTalk = (exchanges, from = 0) =>
  times(exchanges, (index) => [
    user(`The bus was on time again on morning ${from + index}, and I read the paper on the way.`),
    assistant("That is a good start to the day."),
  ]);

/** What the format's own rules and the strict server's, which share no code, find wrong. */
export function faultsIn(format, messages) {
  const judged = !["windrow", "ai-sdk"].includes(format.name);
  const strict = judged ? problemsIn(format.name, messages, { allowPendingCalls: true }) : [];
  return [...format.check(messages), ...strict];
}

/** Every string in `value`, with those inside JSON text too. */
export function stringsIn(value) {
  if (typeof value === "object" && value !== null) return Object.values(value).flatMap(stringsIn);
  if (typeof value !== "string") return [];
  try {
    return /^[[{]/.test(value) ? [value, ...stringsIn(JSON.parse(value))] : [value];
  } catch {
    return [value];
  }
}

export const textOf = (value) => stringsIn(value).join("\n");

export function deepFreeze(value) {
  if (typeof value === "object" && value !== null)
    Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

/** A scripted summariser that records its prompts. */
export function scripted(reply = () => "The agent read some files.") {
  const prompts = [];
  const summarize = async (prompt, options) => reply(prompt, prompts.push(prompt) - 1, options);
  return { prompts, summarize };
}

export function deferred() {
  const gate = {};
  gate.promise = new Promise((resolve, reject) => Object.assign(gate, { resolve, reject }));
  return gate;
}
