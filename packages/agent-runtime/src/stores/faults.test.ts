import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { scriptedModel } from "@windrow/model-adapters/testing";
import { expect, test } from "vitest";
import { createAgent } from "../index.js";
import { fileStore } from "../node.js";
import {
  anyInput,
  define,
  local,
  ofType,
  prose,
  resultsIn,
  tempFolder,
  textsIn,
} from "../test-support/helpers.js";

const ref = local("c");
const model = () =>
  scriptedModel((_, turn) => `Answer ${turn}. ${prose(turn, 15)}`, { contextWindow: 2000 });

test.each(
  ["before", "in", "after"].flatMap((when) => [
    [when, "compact"],
    [when, "checkpoint"],
  ]),
)(
  "F22: a store that fails %s the write of %s reloads as the old state or the new",
  async (when, type) => {
    const folder = tempFolder();
    const files = fileStore(folder, { sync: false });
    async function append(ref, position, event) {
      if (event.type !== type) return files.append(ref, position, event);
      const { length } = readFileSync(files.pathOf(ref));
      if (when !== "before") await files.append(ref, position, event);
      if (when === "in")
        truncateSync(files.pathOf(ref), length + (JSON.stringify(event).length >> 1));
      throw new Error("The store is down");
    }
    const agent = createAgent({ model: model(), summarizer: false, store: { ...files, append } });
    for (let turn = 0; turn < 6; turn++) await agent.run("c", `Question ${turn}`);
    const before = await agent.history("c");
    await expect(agent.compact("c")).rejects.toThrow("down");

    const next = model();
    const reloaded = createAgent({
      model: next,
      summarizer: false,
      store: fileStore(folder, { sync: false }),
    });
    const checkpoints = ofType(await reloaded.store.read(ref), "checkpoint");
    expect(checkpoints).toHaveLength(when === "after" && type === "checkpoint" ? 1 : 0);
    expect(await reloaded.history("c")).toEqual(before);
    await reloaded.resume("c");
    await reloaded.run("c", "Go");
    // Once the request for a compaction is stored, resuming sees it through.
    const twinModel = model();
    const twin = createAgent({ model: twinModel, summarizer: false });
    for (let turn = 0; turn < 6; turn++) await twin.run("c", `Question ${turn}`);
    if (when === "after" || type === "checkpoint") {
      expect((await twin.compact("c")).stages.fold.items).toBeGreaterThan(0);
    }
    await twin.run("c", "Go");
    expect(next.requests[0].messages).toEqual(twinModel.requests.at(-1).messages);
  },
);

test("a log of version 1 opens and resumes", async () => {
  const store = fileStore(tempFolder(), { sync: false });
  mkdirSync(dirname(store.pathOf(ref)));
  copyFileSync(new URL("../../fixtures/log-v1.jsonl", import.meta.url), store.pathOf(ref));
  expect(store.pathOf(ref)).toMatch(
    /local-25bf8e1a2393f1108d37029b3df55932.c-2e7d2c03a9507ae265ecf5b5356885a5.jsonl$/,
  );
  expect(new Set((await store.read(ref)).map(({ type }) => type)).size).toBe(8);

  const model = scriptedModel(["Resumed."]);
  const pay = { input: anyInput, run: () => "Paid twice" };
  expect((await createAgent({ model, store, tools: { pay } }).resume("c")).text).toBe("Resumed.");
  const [request] = model.requests;
  expect(textsIn(request)[0]).toContain("Never pay twice.");
  expect(textsIn(request).join()).toContain("Check the invoice.");
  expect(resultsIn(request).at(-1).output).toContain("outcome is unknown");
  expect(textsIn(request).at(-1)).toBe("Did it go through?");
});

test("a recap of version 1 is carried on, and a fork of that time is deleted with its parent", async () => {
  const store = fileStore(tempFolder(), { sync: false });
  const fixture = new URL("../../fixtures/fork-and-recap-v1.jsonl", import.meta.url);
  for (const line of readFileSync(fixture, "utf8").trim().split("\n")) {
    const { conversationId, event } = JSON.parse(line);
    const each = { ...ref, conversationId };
    await store.append(each, (await store.read(each)).length, event);
  }
  const model = scriptedModel(() => "The field is dry. ".repeat(40), { contextWindow: 3000 });
  const agent = createAgent({ model, store, summarizer: false });
  for (let turn = 0; turn < 15; turn++) await agent.run("c", "And now?");
  expect(textsIn(model.requests.at(-1))[0]).toMatch(/Never mow before noon[^]*north was scouted/);
  expect(textsIn(model.requests.at(-1))[0]).not.toBe(textsIn(model.requests[0])[0]);
  expect(await store.list("local")).toHaveLength(2);
  await agent.delete("c");
  expect(await store.list("local")).toEqual([]);
});

test.each([
  ["its first line", (text) => text.replace(",", ";"), ["c", "sound"]],
  ["a later line", (text) => text.replace('"position":1,', ""), ["c", "sound"]],
  ["an event", (text) => text.replace('"parts"', '"pants"'), ["c", "sound"]],
  ["all of it", () => "Not a log.\n", ["sound"]],
])("a file with damage to %s blocks no listing and no delete", async (_, damage, listed) => {
  const folder = tempFolder();
  const definitions = {
    definitions: [define("scout", "context: fork", "Scout.")],
    loadBody: (body) => body,
  };
  const open = () =>
    createAgent({
      model: scriptedModel(() => "Fine."),
      definitions,
      store: fileStore(folder, { sync: false }),
    });
  await open().run("sound", "Hello.");
  await open().run("c", "/scout");
  const agent = open();
  const path = agent.store.pathOf(ref);
  writeFileSync(path, damage(readFileSync(path, "utf8")));
  const ids = await agent.store.list("local");
  expect(ids.filter((id) => !id.includes("/fork-")).sort()).toEqual(listed);
  await agent.delete("c");
  expect([existsSync(path), await agent.store.list("local")]).toEqual([false, ["sound"]]);
});
