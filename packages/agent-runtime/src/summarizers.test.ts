import { anthropicModel } from "@windrow/model-adapters";
import { scriptedModel } from "@windrow/model-adapters/testing";
import { startStrictServer } from "@windrow/strict-server";
import { expect, onTestFinished, test } from "vitest";
import { createAgent } from "./index.js";
import { call, eventsOf, ofType, prose, read, reading, textsIn } from "./test-support/helpers.js";

const isForSummary = ({ messages }) => /summar/i.test(textsIn({ messages: [messages.at(-1)] }));

test("a summariser of its own reads each result whole before it leaves the request", async () => {
  const model = scriptedModel(reading(60), { contextWindow: 5000 });
  const summarizer = scriptedModel(() => "Pages were read.");
  await createAgent({ model, summarizer, tools: { read } }).run("c", "Go");
  const [shown, summarised] = [[model.requests.at(-1)], summarizer.requests].map((requests) =>
    requests.flatMap(textsIn).join("\n"),
  );
  const pages = Array.from({ length: 60 }, (_, page) => prose(page, 20));
  const gone = pages.filter((page) => !shown.includes(page));
  expect(gone.length).toBeGreaterThan(30);
  expect(gone.filter((page) => !summarised.includes(page))).toEqual([]);
});

test.each([false, true])(
  "the agent's own model writes a summary in one call, from its cache (thinking: %s)",
  async (thinks) => {
    let page = 0;
    const server = await startStrictServer({
      contextWindow: 16_000,
      reply({ body }) {
        if (/summar/i.test(JSON.stringify(body.messages.at(-1)))) return "Pages were read.";
        const step = call("read", { page, lines: 60 });
        return page++ < 80 ? { ...step, ...(thinks && { reasoning: "Next." }) } : "Done.";
      },
    });
    onTestFinished(server.close);
    const model = anthropicModel("claude-sonnet-5-6", {
      baseUrl: `${server.url}/v1`,
      apiKey: "test",
      contextWindow: 16_000,
      maxOutputTokens: 1000,
    });
    const events = await eventsOf(createAgent({ model, tools: { read } }).run("c", "Go"));

    const summaries = ofType(events, "compaction").map(({ receipt }) => receipt.summary);
    expect(summaries.length).toBeGreaterThan(2);
    expect(summaries).toMatchObject(summaries.map(() => ({ status: "written", calls: 1 })));
    const bills = ofType(events, "usage").filter(({ source }) => source === "summarizer");
    expect(bills).toHaveLength(summaries.length);
    for (const { usage } of bills)
      expect(usage.cacheReadTokens / usage.inputTokens).toBeGreaterThan(0.8);
    expect(server.rejections).toEqual([]);
  },
);

test("a model that calls a tool for a summary is asked again without tools", async () => {
  let page = 0;
  const model = scriptedModel(
    (request) => {
      if (!request.tools) return "Pages were read.";
      if (isForSummary(request)) return call("read", { page: -1 });
      return page < 30 ? call("read", { page: page++ }) : "Done.";
    },
    { contextWindow: 5000 },
  );
  const agent = createAgent({ model, tools: { read } });
  await agent.run("c", "Go");
  expect(textsIn(model.requests.at(-1))[0]).toContain("Pages were read.");
  expect(textsIn({ messages: await agent.history("c") }).join()).not.toContain("page -1");
});
