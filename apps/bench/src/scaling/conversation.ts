import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { openaiChat, type Message, type OpenAIChatWritten } from "@windrow/messages";
import { countTokens } from "@windrow/tokens/o200k";

/** Real source code to stand in for what tools return. */
function sourceLines(): string[] {
  const folder = join(
    dirname(createRequire(import.meta.url).resolve("eslint/package.json")),
    "lib",
  );
  const files = globSync("**/*.js", { cwd: folder, absolute: true }).sort();
  return files.flatMap((file) => readFileSync(file, "utf8").split("\n"));
}

const say = (role: Message["role"], text: string): Message => ({
  role,
  parts: [{ type: "text", text }],
});

/** One step of a coding agent: it reads, runs, edits or fails, about as often as real ones do. */
function generateStep(index: number, code: (lines: number) => string): Message[] {
  const path = `src/module-${index % 997}/file-${index}.js`;
  const [name, input, output] =
    index % 4 === 0
      ? ["read", { path }, code(200)]
      : index % 4 === 1
        ? ["edit", { path, old_string: code(8), new_string: code(12) }, "The file was updated."]
        : [
            "bash",
            { command: `npm test -- ${path}` },
            `${code(50)}\nexit code ${index % 20 === 3 ? 1 : 0}`,
          ];
  const id = `call_${index}`;
  const call = say("assistant", `Step ${index}: I will look at ${path} next.`);
  call.parts.push({ type: "tool-call", id, name, input: JSON.stringify(input) });
  return [
    ...(index % 25 === 0
      ? [say("assistant", "That is done."), say("user", `Now fix ${path}, please.`)]
      : []),
    call,
    { role: "tool", parts: [{ type: "tool-result", id, output }] },
  ];
}

/** The texts of a conversation, which is what counting it once has to read. */
export function listTexts(messages: readonly OpenAIChatWritten[]): string[] {
  return messages
    .flatMap((message) => openaiChat.read(message).parts)
    .map((part) =>
      "text" in part
        ? part.text
        : "input" in part
          ? part.input
          : "output" in part
            ? part.output
            : "",
    );
}

/** A generated conversation of at least `tokens` o200k tokens. */
export function generateConversation(tokens: number): OpenAIChatWritten[] {
  const lines = sourceLines();
  let next = 0;
  const code = (length: number): string =>
    Array.from({ length }, () => lines[next++ % lines.length]).join("\n");
  const messages = openaiChat.write([say("user", "Keep the tests green. Never push to main.")]);
  for (let index = 1, size = 0; size < tokens; index++) {
    const step = openaiChat.write(generateStep(index, code));
    for (const text of listTexts(step)) size += countTokens(text);
    messages.push(...step);
  }
  // As if it had come from a store: flat strings, and no object shared with another.
  return JSON.parse(JSON.stringify(messages)) as OpenAIChatWritten[];
}
