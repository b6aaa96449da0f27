// A stand-in for a model. It keeps nothing between calls and never sees the disk: like a real one,
// it knows only what is in the request.
import type { Part } from "@windrow/messages";
import type { ModelRequest } from "@windrow/model-adapters";
import {
  scriptedModel,
  type ScriptedModel,
  type ScriptedReply,
} from "@windrow/model-adapters/testing";

export const WINDOW = { claimed: 16_000, actual: 6000 };
export const PAGE_LINES = 60;
/** Takes the room that a real model's thinking would, which no mask can free. */
const REASONING = "I should note what these files do, and then read on. ".repeat(25);

export function demoModel(): ScriptedModel {
  return scriptedModel(reply, { contextWindow: WINDOW.claimed, actualWindow: WINDOW.actual });
}

const textOf = (part: Part): string =>
  "text" in part ? part.text : "output" in part ? part.output : "";
const call = (name: string, input: object): ScriptedReply => ({ calls: [{ name, input }] });

function reply({ messages }: ModelRequest): ScriptedReply {
  const fromUser = messages
    .filter(({ role }) => role === "user")
    .flatMap(({ parts }) => parts.map(textOf));
  const parts = messages.flatMap((message) => message.parts);
  const last = parts.at(-1);
  const result = last?.type === "tool-result" ? last : undefined;
  const asked = fromUser.join("\n");

  if (result?.name === "save_note") return result.isError ? "I could not save it." : "It is saved.";
  const note = /^Save this note: (.+)/.exec(fromUser.at(-1) ?? "")?.[1];
  if (note) return call("save_note", { text: note });

  const word = /which line had "(\w+)"/.exec(asked)?.[1];
  if (word) {
    const line = new RegExp(`^(\\d+): .*${word}`, "m").exec(parts.map(textOf).join("\n"))?.[1];
    if (!line && result?.name !== "recall") return call("recall", { query: word });
    const signOff = /end your last answer with "([^"]+)"/.exec(asked)?.[1] ?? "";
    return `${line ? `It was line ${line}.` : "I no longer know."} ${signOff}`.trim();
  }

  const files = /^Files: (.+)$/m.exec(asked)?.[1]?.split(" ");
  if (files) return tour(files, parts);
  if (asked.includes("One rule")) return "Noted.";
  if (!result) return call("list", {});
  if (result.name === "list") return call("search", { text: "TODO" });
  return "I have listed the files, and looked for unfinished work.";
}

/** Loads the skill, then reads two files a step, going on from the last call that it can see. */
function tour(files: string[], parts: Part[]): ScriptedReply {
  if (!parts.some((part) => textOf(part).startsWith('<skill name="code-reading">'))) {
    return call("skill", { name: "code-reading" });
  }
  const lastCall = parts.findLast((part) => part.type === "tool-call");
  const done = files.findIndex((path) => lastCall?.input.includes(JSON.stringify(path))) + 1;
  const next = files.slice(done, done + 2);
  if (next.length === 0) return `I have read the start of ${files.length} files.`;
  return {
    reasoning: REASONING,
    calls: next.map((path) => ({ name: "read", input: { path, lines: PAGE_LINES } })),
  };
}
