export const user = (content) => ({ role: "user", content });

/** A call and its result, in OpenAI chat. */
export function step(id, name, input, output) {
  const call = { id, type: "function", function: { name, arguments: JSON.stringify(input) } };
  return [
    { role: "assistant", content: null, tool_calls: [call] },
    { role: "tool", tool_call_id: id, content: output },
  ];
}

/** Steps that each read a file of about 200 tokens. */
export function steps(length) {
  return Array.from({ length }, (_, index) => {
    const lines = Array.from({ length: 20 }, (_, line) => `line ${line} of file ${index} is fine`);
    return step(`call${index}`, "read_file", { path: `src/${index}.ts` }, lines.join("\n"));
  }).flat();
}
