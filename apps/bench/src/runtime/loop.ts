// Usage: loop.js NAME URL STEPS WINDOW. Runs one loop, and prints the CPU time used by each step's end.
import { z } from "zod";

const [name = "", url = "", ...numbers] = process.argv.slice(2);
const [steps = 0, contextWindow = 0] = numbers.map(Number);

const SYSTEM = "You read pages.";
const TASK = "Read every page.";
const description = "Reads a page.";
const input = z.object({ page: z.number() });

const marks: number[] = [];
function mark(): void {
  const { user, system } = process.cpuUsage();
  marks.push((user + system) / 1000);
}

function read({ page }: { page: number }): string {
  mark();
  return `Page ${page}. ${"The hay is raked into long rows so that the wind can dry it. ".repeat(16)}`;
}

interface Call {
  id: string;
  function: { name: string; arguments: string };
}
interface Chunk {
  choices: { delta: { content?: string; tool_calls?: Call[] } }[];
}

async function windrow(onDisk: boolean): Promise<() => Promise<unknown>> {
  const { createAgent, memoryStore, tool } = await import("@windrow/agent-runtime");
  const { fileStore } = await import("@windrow/agent-runtime/node");
  const { openaiChatModel } = await import("@windrow/model-adapters");
  const agent = createAgent({
    model: openaiChatModel("m", { baseUrl: url, apiKey: "none", contextWindow }),
    system: SYSTEM,
    tools: { read: tool({ description, input, run: read }) },
    store: onDisk ? fileStore(process.env.STORE!) : memoryStore(),
    summarizer: false,
    maxSteps: steps,
  });
  return async () => {
    for await (const event of agent.run(crypto.randomUUID(), TASK)) void event;
  };
}

/** Each loads its library and gives the loop, so that loading is not timed. */
const LOOPS: Record<string, () => Promise<() => Promise<unknown>>> = {
  memory: () => windrow(false),
  file: () => windrow(true),

  async fetch() {
    const { RECALL_TOOL } = await import("@windrow/compaction");
    const tools = [
      { name: "read", description, inputSchema: z.toJSONSchema(input) },
      RECALL_TOOL,
    ].map(({ inputSchema, ...rest }) => ({
      type: "function",
      function: { ...rest, parameters: inputSchema },
    }));
    const messages: object[] = [
      { role: "system", content: SYSTEM },
      { role: "user", content: TASK },
    ];
    return async () => {
      for (let step = 0; step < steps; step++) {
        const response = await fetch(`${url}/chat/completions`, {
          method: "POST",
          headers: { "content-type": "application/json", authorization: "Bearer none" },
          body: JSON.stringify({
            model: "m",
            messages,
            tools,
            stream: true,
            stream_options: { include_usage: true },
          }),
        });
        const deltas = (await response.text())
          .split("\n\n")
          .filter((line) => line.startsWith("data: {"))
          .flatMap((line) =>
            (JSON.parse(line.slice(6)) as Chunk).choices.map(({ delta }) => delta),
          );
        const { id, function: call } = deltas.flatMap((delta) => delta.tool_calls ?? [])[0]!;
        const content = deltas.map((delta) => delta.content ?? "").join("");
        messages.push(
          { role: "assistant", content, tool_calls: [{ id, type: "function", function: call }] },
          {
            role: "tool",
            tool_call_id: id,
            content: read(JSON.parse(call.arguments) as { page: number }),
          },
        );
      }
    };
  },

  async "ai-sdk"() {
    const { stepCountIs, streamText, tool } = await import("ai");
    const { createOpenAI } = await import("@ai-sdk/openai");
    return async () =>
      streamText({
        model: createOpenAI({ baseURL: url, apiKey: "none" }).chat("m"),
        system: SYSTEM,
        prompt: TASK,
        tools: { read: tool({ description, inputSchema: input, execute: read }) },
        stopWhen: stepCountIs(steps),
      }).consumeStream();
  },
};

const loop = await LOOPS[name]!();
// Node loads its HTTP client on first use.
await (await fetch(url)).text();
mark();
await loop();
if (marks.length !== steps + 1)
  throw new Error(`${name} took ${marks.length - 1} of ${steps} steps`);
console.log(JSON.stringify(marks));
