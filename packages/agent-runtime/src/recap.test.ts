// The runtime writes text of its own into a conversation. A recap must read it for what it is.
import { scriptedModel } from "@windrow/model-adapters/testing";
import { expect, test } from "vitest";
import { createAgent, PENDING } from "./index.js";
import { anyInput, call, define, gate, prose, textsIn } from "./test-support/helpers.js";

/** Plays `script` through `begin`, talks until that has been folded, and gives the recap. */
async function recapAfter(script, options, begin) {
  const model = scriptedModel((_, turn) => script[turn] ?? prose("talk", 30), {
    contextWindow: 6000,
  });
  const agent = createAgent({ model, summarizer: false, ...options });
  await begin(agent);
  for (let turn = 0; turn < 30; turn++) await agent.run("c", "Go on.");
  const [first, ...rest] = model.requests.at(-1).messages;
  expect(rest.flatMap(({ parts }) => parts).filter(({ type }) => type === "tool-call")).toEqual([]);
  return textsIn({ messages: [first] }).join("\n");
}

const write = [call("write_file", { path: "notes/plan.md", content: "A plan." }), "I see."];
const tools = { write_file: { input: anyInput, run: () => "Written." } };
const linesAbout = (recap) => recap.split("\n").filter((line) => line.includes("plan.md"));
const ask = (agent) => agent.run("c", "Write the plan down.");
const decided = (decision) => async (agent) => {
  await agent.decide("c", (await ask(agent)).pending[0].id, decision);
  await agent.resume("c");
};

test.each([
  ["the app", () => false, ask],
  ["the app, with a reason", () => "Try tomorrow", ask],
  ["a person", () => PENDING, decided(false)],
  ["a person, with a reason", () => PENDING, decided("Hoy no")],
  ["a stop", () => PENDING, (agent) => ask(agent).then(() => agent.stop("c"))],
])("a call that is refused by %s is recapped as refused", async (_, approve, begin) => {
  const lines = linesAbout(await recapAfter(write, { tools, approve }, begin));
  expect(lines.length).toBeGreaterThan(0);
  for (const line of lines) expect(line).toMatch(/refused/i);
});

test("a call that was cut short is recapped as neither done nor failed", async () => {
  const { wait, reached } = gate();
  const options = { tools: { write_file: { input: anyInput, run: wait } } };
  const recap = await recapAfter(write, options, async (agent) => {
    const controller = new AbortController();
    void reached.then(() => controller.abort());
    await agent.run("c", "Write the plan down.", { signal: controller.signal });
  });
  expect(linesAbout(recap).length).toBeGreaterThan(0);
  for (const line of linesAbout(recap)) expect(line).toMatch(/unknown|not known|interrupted/i);
});

test("a command's text and a request for JSON are not taken for the user's words", async () => {
  const command = define("tidy", "", "Always sweep the yard first.", { kind: "command" });
  const definitions = { definitions: [command], loadBody: String };
  const recap = await recapAfter(["No.", "{}"], { definitions }, (agent) =>
    agent.run("c", "/tidy the barn", { output: { type: "object" } }),
  );
  expect(recap).not.toContain("sweep the yard");
  // Whatever label the user's words have, the request neither has it nor runs on from them.
  const lines = recap.split("\n");
  const at = lines.findIndex((line) => line.includes("/tidy the barn"));
  const [label] = lines[at].split("/tidy");
  expect(label).not.toBe("");
  const asUsers = [lines[at + 1], ...lines.filter((line) => line.startsWith(label))];
  expect(asUsers.join()).not.toContain("JSON");
});
