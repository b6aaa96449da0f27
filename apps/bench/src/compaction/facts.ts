import type { ChatMessage } from "./chat.js";

export interface Fact {
  kind: string;
  text: string;
}

export const collapse = (text: string): string => text.replace(/\s+/g, " ");

export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value ? Object.values(value).flatMap(stringsIn) : [];
}

/** Where facts are looked for: each message's text, and each string inside a call's arguments. */
export function decodedText(messages: readonly ChatMessage[]): string {
  const texts = messages.flatMap(({ content, tool_calls = [] }) => [
    content,
    ...tool_calls.flatMap((call) => stringsIn(JSON.parse(call.function.arguments))),
  ]);
  return collapse(texts.join(" "));
}

export function factsIn(messages: readonly ChatMessage[], facts: readonly Fact[]): Fact[] {
  const text = decodedText(messages);
  return facts.filter((fact) => text.includes(fact.text));
}
