import { scriptedModel } from "@windrow/model-adapters/testing";
import { describe, expect, test } from "vitest";
import { createAgent, ModelError, toolOutput } from "../index.js";
import { anyInput, call, prose, resultsIn, textsIn } from "../test-support/helpers.js";

const image = (name) => ({ type: "media", mediaType: "image/png", data: btoa(name) });
const giving = (output) => ({ shot: { input: anyInput, run: () => toolOutput(output) } });
const has = (request, name) => JSON.stringify(request.messages).includes(btoa(name));
const refusal = new ModelError("Cannot decode it", { kind: "invalid_request" });

describe("a malformed part", () => {
  const parts = [
    [{ ...image("a"), data: new Uint8Array(3) }, /data: must be base64/],
    [
      { type: "media", mediaType: "image/png", url: new URL("http://127.0.0.1/a") },
      /url: must be a string/,
    ],
    [{ type: "media", mediaType: "image/png" }, /must have data or a url/],
  ];

  test.each(parts)("from the user is refused before it is stored %#", async (part, message) => {
    const agent = createAgent({ model: scriptedModel([]) });
    await expect(agent.run("c", [part])).rejects.toThrow(message);
    expect(await agent.history("c")).toEqual([]);
  });

  test.each([
    ...parts.map(([part, message]) => [{ text: "", attachments: [part] }, message]),
    [{ text: 5 }, /text/],
  ])("from a tool is an error result %#", async (output, message) => {
    const model = scriptedModel([call("shot"), "Fine."]);
    await createAgent({ model, tools: giving(output) }).run("c", "Go");
    expect(resultsIn(model.requests[1])).toMatchObject([
      { isError: true, output: expect.stringMatching(message) },
    ]);
  });
});

test.each([1, 4])(
  "of more images than fit, from %i calls, the first are shown and the rest counted",
  async (count) => {
    const attachments = Array.from({ length: 60 }, (_, page) => image(`page ${page}`));
    const model = scriptedModel([{ calls: Array(count).fill({ name: "shot" }) }, "Fine."], {
      contextWindow: 32_000,
    });
    const agent = createAgent({ model, tools: giving({ attachments }) });
    expect((await agent.run("c", "Go")).text).toBe("Fine.");
    expect(resultsIn({ messages: await agent.history("c") })[0].attachments).toEqual(attachments);
    const results = resultsIn(model.requests.at(-1));
    expect(results[0].attachments[0]).toEqual(attachments[0]);
    for (const { attachments: shown, output } of results) {
      expect(output).toContain(`first ${shown.length} of 60`);
    }
  },
);

describe("an attachment that the provider refuses", () => {
  function setUp(isRefused) {
    const reply = (request) => (textsIn(request).at(-1) === "Shoot" ? call("shot") : "Fine.");
    const model = scriptedModel((request) => (isRefused(request) ? refusal : reply(request)));
    const tools = giving({ text: "The screen.", attachments: [image("screen")] });
    return { model, agent: createAgent({ model, tools }) };
  }

  test("gives way to a notice, once, and those that it took before stay", async () => {
    const { model, agent } = setUp((request) => has(request, "screen"));
    await agent.run("c", [image("photo")]);
    expect((await agent.run("c", "Shoot")).text).toBe("Fine.");
    await agent.run("c", "And?");
    expect(model.requests.filter((request) => has(request, "screen"))).toHaveLength(1);
    expect(has(model.requests.at(-1), "photo")).toBe(true);
    expect(resultsIn(model.requests.at(-1))[0].output).toMatch(/^The screen.*provider refused/s);
    expect(has({ messages: await agent.history("c") }, "screen")).toBe(true);
  });

  test("goes too where it was taken at first, as a link that has expired", async () => {
    let hasExpired = false;
    const { agent } = setUp((request) => hasExpired && has(request, "photo"));
    await agent.run("c", [image("photo")]);
    hasExpired = true;
    expect((await agent.run("c", "Shoot")).text).toBe("Fine.");
  });

  test("is kept where the refusal had another cause", async () => {
    let isBroken = true;
    const { model, agent } = setUp(() => isBroken);
    await expect(agent.run("c", [image("photo")])).rejects.toBe(refusal);
    isBroken = false;
    await agent.resume("c");
    expect(has(model.requests.at(-1), "photo")).toBe(true);
  });
});

test("a tool's text file that has no room is clipped as text is, and recall finds the rest", async () => {
  const data = Buffer.from(`Größe\n${prose(1, 5000)}`).toString("base64");
  const file = { type: "media", mediaType: "text/csv", filename: "sizes.csv", data };
  const model = scriptedModel([call("shot"), call("recall", { query: "2417" }), "Fine."]);
  await createAgent({ model, tools: giving({ text: "Here.", attachments: [file] }) }).run(
    "c",
    "Go",
  );
  const [shown, recalled] = resultsIn(model.requests.at(-1));
  expect(shown.output).toMatch(/^Here\.\n\[sizes.csv]\nGröße\nLine 0 /);
  expect(shown.output).not.toContain("Line 2417 ");
  expect(recalled.output).toContain("Line 2417 ");
});

describe("text that a content filter stops", () => {
  const filtered = new ModelError("Flagged", { kind: "content_filter" });
  function setUp() {
    const model = scriptedModel((request) => {
      if (textsIn(request).join().includes("rude")) return filtered;
      return textsIn(request).at(-1) === "Shoot" ? call("shot") : "Fine.";
    });
    return { model, agent: createAgent({ model, tools: giving({ text: "A rude page." }) }) };
  }

  test("fails the user's own turn, and not the next one", async () => {
    const { model, agent } = setUp();
    await agent.run("c", "Hello");
    await expect(agent.run("c", "A rude word")).rejects.toBe(filtered);
    expect((await agent.run("c", "Sorry")).text).toBe("Fine.");
    await agent.run("c", "And?");
    expect(textsIn(model.requests.at(-1))).toEqual([
      "Hello",
      "Fine.",
      expect.stringContaining("provider refused"),
      "Sorry",
      "Fine.",
      "And?",
    ]);
  });

  test("in a tool's result gives way to a notice, and stays in the history", async () => {
    const { model, agent } = setUp();
    expect((await agent.run("c", "Shoot")).text).toBe("Fine.");
    expect(resultsIn(model.requests.at(-1))[0].output).toContain("provider refused");
    expect(textsIn({ messages: await agent.history("c") })).toContain("A rude page.");
  });
});

test("a user's images that could never fit are refused before they are stored", async () => {
  const agent = createAgent({ model: scriptedModel(["Fine."]) });
  const images = Array(60).fill(image("page"));
  await expect(agent.run("c", images)).rejects.toMatchObject({ code: "context_too_small" });
  expect(await agent.history("c")).toEqual([]);
});

test("images that fit the claimed window but not the real one give way to a notice", async () => {
  const model = scriptedModel([call("shot"), "Fine."], {
    contextWindow: 64_000,
    actualWindow: 4000,
  });
  const tools = giving({ text: "Pages.", attachments: Array(10).fill(image("page")) });
  expect((await createAgent({ model, tools }).run("c", "Go")).text).toBe("Fine.");
  expect(resultsIn(model.requests.at(-1))[0].output).toMatch(/^Pages.*not fit/s);
});
