import { protocol } from "@openai/agents";
import { compact } from "@windrow/compaction";
import { isBoundToPrefix } from "@windrow/messages";
import { expect, test } from "vitest";
import { createAnswerer } from "../core/recall.js";
import { agentItems } from "./format.js";

const long = "A line of the ledger, and nothing else.\n".repeat(500);
const image = `data:image/png;base64,${"QUJD".repeat(10_000)}`;
const status = "completed";
const functionCall = { type: "function_call", name: "look", arguments: JSON.stringify({ long }) };
const functionResult = { type: "function_call_result", name: "look", status };

const ROUNDS = {
  function: [functionCall, { ...functionResult, output: { type: "text", text: long } }],
  image: [functionCall, { ...functionResult, output: { type: "image", image } }],
  list: [
    functionCall,
    {
      ...functionResult,
      output: [
        { type: "input_text", text: long },
        { type: "input_image", image },
      ],
    },
  ],
  shell: [
    { type: "shell_call", action: { commands: [long] } },
    {
      type: "shell_call_output",
      output: [{ stdout: long, stderr: "No.", outcome: { type: "exit", exitCode: 1 } }],
    },
  ],
  patch: [
    {
      type: "apply_patch_call",
      status,
      operation: { type: "create_file", path: "a.txt", diff: long },
    },
    { type: "apply_patch_call_output", status, output: long },
  ],
  computer: [
    { type: "computer_call", status, action: { type: "screenshot" } },
    { type: "computer_call_result", output: { type: "computer_screenshot", data: image } },
  ],
  program: [
    { type: "program", code: long.slice(0, 2000), fingerprint: "f" },
    { type: "program_output", status, output: "Done." },
  ],
};

test.for(Object.entries(ROUNDS))(
  "rounds of kind %s shrink to items that the SDK takes",
  async ([, round]) => {
    const history = Array.from({ length: 12 }, (_, n) => [
      { role: "user", content: [{ type: "input_text", text: `Step ${n}.` }] },
      { type: "reasoning", id: `rs_${n}`, content: [] },
      ...round.map((item) => ({ ...item, callId: `call_${n}` })),
    ]).flat();
    const { messages, receipt } = await compact(history, { format: agentItems, maxTokens: 4000 });
    expect(receipt).toMatchObject({ compacted: true, repairs: [] });
    expect(receipt.tokensAfter).toBeLessThanOrEqual(4000);
    for (const item of messages) protocol.ModelItem.parse(item);
    const kinds = messages.map(({ type }) => type).filter((type) => type && type !== "message");
    expect(kinds.join(" ") + " ").toMatch(
      new RegExp(`^(reasoning ${round[0].type} ${round[1].type} )+$`),
    );
  },
);

test("sees Claude's signature", () => {
  const item = { type: "reasoning", content: [], providerData: { anthropic: { signature: "s" } } };
  expect(isBoundToPrefix(agentItems.read(item).parts[0])).toBe(true);
});

test.for([
  ['{"query":"marigold"}', /The code word is marigold/],
  ['{"query":', /must be JSON/],
])("answers a note that a session stored, for the input %s", ([input, answer]) => {
  const text = "[windrow v1: compactionFilter puts the answer here, in at most 2000 tokens]";
  const items = [
    { role: "user", content: "The code word is marigold." },
    { type: "function_call", name: "recall", callId: "c", arguments: input },
    { ...functionResult, name: "recall", callId: "c", output: { type: "text", text } },
  ];
  const { output } = createAnswerer(agentItems, undefined)(items)[2];
  expect(output).toMatch(answer);
  const later = [...items, { role: "user", content: "Now marigold means stop." }];
  expect(createAnswerer(agentItems, undefined)(later)[2].output).toBe(output);
});
