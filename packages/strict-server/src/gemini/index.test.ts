import { GoogleGenAI } from "@google/genai";
import { expect, test } from "vitest";
import { serve, words } from "../test-support/client.js";

const model = "gemini-3.8-flash";
const said = (text) => ({ role: "user", parts: [{ text }] });
const answer = { role: "user", parts: [{ functionResponse: { name: "read", response: {} } }] };

async function start(options = {}) {
  const reply = ({ steps }) =>
    steps.at(-1).role === "tool" ? "Done." : { text: "Looking.", calls: [{ name: "read" }] };
  const server = await serve({ reply, ...options });
  const { models } = new GoogleGenAI({ apiKey: "none", httpOptions: { baseUrl: server.url } });
  return { server, models };
}

test.each([false, true])("Google's SDK runs a tool round, with stream: %s", async (stream) => {
  const { server, models } = await start();
  async function send(contents) {
    const chunks = [];
    if (!stream) chunks.push(await models.generateContent({ model, contents }));
    else
      for await (const chunk of await models.generateContentStream({ model, contents }))
        chunks.push(chunk);
    expect(chunks.at(-1).usageMetadata.promptTokenCount).toBe(server.requests.at(-1).tokens);
    return { role: "model", parts: chunks.flatMap((chunk) => chunk.candidates[0].content.parts) };
  }
  const call = await send([said("Go")]);
  const { parts } = await send([said("Go"), call, answer]);
  expect(parts.map(({ text }) => text).join("")).toBe("Done.");
  expect(server.requests[1]).toMatchObject({ api: "gemini", model, stream });
});

test.each([
  [undefined, "missing-signature"],
  ["forged", "changed-reasoning"],
])("a call with the signature %s is refused", async (thoughtSignature, rule) => {
  const { server, models } = await start();
  const call = { role: "model", parts: [{ functionCall: { name: "read" }, thoughtSignature }] };
  const sent = models.generateContent({ model, contents: [said("Go"), call, answer] });
  await expect(sent).rejects.toMatchObject({ status: 400 });
  expect(server.rejections).toMatchObject([{ rule }]);
});

test("an overflow is worded as Google words it", async () => {
  const { models } = await start({ contextWindow: 100 });
  await expect(models.generateContent({ model, contents: words(200) })).rejects.toThrow(
    /input token count \(207\) exceeds the maximum number of tokens allowed \(100\)/,
  );
});
