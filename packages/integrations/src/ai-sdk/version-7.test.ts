import { experimental_createSteering, generateText, stepCountIs } from "ai";
import { expect, test } from "vitest";
import { compactionStep } from "../ai-sdk.js";
import { MODELS, testAiSdk, tools } from "../test-support/ai-sdk.js";
import { startModel, task } from "../test-support/scenario.js";
import { prompt } from "./prompt.js";

testAiSdk({ middleware: 200, prepareStep: 80 });

test("prepareStep keeps a message that steered the run", async () => {
  const server = await startModel();
  const steering = experimental_createSteering();
  const compaction = compactionStep({ maxTokens: 3000, tools });
  await generateText({
    model: MODELS.chat(server),
    tools,
    prompt: task(20),
    stopWhen: stepCountIs(30),
    experimental_steering: steering,
    onStepFinish: ({ stepNumber }) => void (stepNumber === 1 && steering.steer("Count in euros.")),
    prepareStep: compaction,
  });
  const last = server.requests.at(-1)!;
  expect(last.text).toContain("windrow");
  expect(last.text.match(/Count in euros/g)).toHaveLength(1);
});

test("the answer to a provider's request for approval is no orphan in a prompt", () => {
  const call = { toolCallId: "c", toolName: "mcp", input: {}, providerExecuted: true };
  const problems = prompt.check([
    { role: "user", content: [{ type: "text", text: "Go." }] },
    { role: "assistant", content: [{ type: "tool-call", ...call }] },
    {
      role: "tool",
      content: [{ type: "tool-approval-response", approvalId: "a", approved: true }],
    },
  ]);
  expect(problems).toEqual([]);
});
