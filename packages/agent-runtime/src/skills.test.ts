import { scriptedModel } from "@windrow/model-adapters/testing";
import { describe, expect, test, vi } from "vitest";
import { createAgent, ModelError } from "./index.js";
import {
  anyInput,
  call,
  define,
  eventsOf,
  ofType,
  prose,
  read,
  resultsIn,
  textsIn,
} from "./test-support/helpers.js";

function setUp(definitions, script, options = {}) {
  const model = scriptedModel(script, { contextWindow: 5000 });
  const echo = (name) => ({ input: anyInput, run: () => `${name} ran` });
  const agent = createAgent({
    model,
    summarizer: false,
    tools: { read, write: echo("write"), run: { ...echo("run"), aliases: ["Bash"] } },
    ...options,
    definitions: { definitions, loadBody: (body) => body, ...options.definitions },
  });
  const outputs = (at = -1) => resultsIn(model.requests.at(at)).map(({ output }) => output);
  return { agent, model, outputs };
}

const load = (name, more) => call("skill", { name, ...more });
const like = (pattern) => expect.stringMatching(pattern);

test("the model sees and loads only what its tenant and plan allow it", async () => {
  const definitions = [
    define("open", "", "Open body"),
    define("pro", "", "Pro body", { availabilityPlans: ["pro"] }),
    define("theirs", "", "Their body", { tenantId: "other" }),
    define("manual", "disable-model-invocation: true", "Manual body"),
  ];
  const all = { calls: definitions.flatMap(({ slug }) => load(slug).calls) };
  const { agent, model, outputs } = setUp(definitions, [all, "Done.", all, "Done."]);
  const listed = () => model.requests.at(-1).system.match(/(?<=name=")\w+/g);
  await agent.run("free", "Go");
  expect(listed()).toEqual(["open"]);
  expect(outputs()).toEqual([like(/Open body/), ...Array(3).fill(like(/no definition/))]);
  await agent.run("paid", "Go", { plan: "pro" });
  expect(listed()).toEqual(["open", "pro"]);
  expect(outputs()[1]).toContain("Pro body");
});

test("the listing grows with the window, unless it is given a size", async () => {
  const many = Array.from({ length: 55 }, (_, n) => {
    const definition = define(`skill-${n}`, "", "");
    definition.frontmatter.description = `${"Does a useful thing. ".repeat(15)}Only on Mondays.`;
    return definition;
  });
  async function wholeIn(contextWindow, listingTokens) {
    const model = scriptedModel(["Done."], { contextWindow });
    await setUp(many, [], { model, definitions: { listingTokens } }).agent.run("c", "Go");
    return model.requests[0].system.split("Only on Mondays.").length - 1;
  }
  const sizes = [[128_000], [16_000], [16_000, 8000], [1_000_000, 2000]];
  expect(await Promise.all(sizes.map((size) => wholeIn(...size)))).toEqual([55, 0, 55, 0]);
});

test("the user types /name arguments", async () => {
  const definitions = [
    define("fix", "", "Fix $ARGUMENTS now."),
    define("inner", "user-invocable: false", ""),
  ];
  const { agent, model } = setUp(definitions, () => "Done.");
  await agent.run("a", "/fix the </skill> tag");
  await agent.run("b", "/tmp is full");
  expect(model.requests.map(textsIn)).toEqual([
    ["/fix the </skill> tag", '<skill name="fix">\nFix the <\\/skill> tag now.\n</skill>'],
    ["/tmp is full"],
  ]);
  await expect(agent.run("c", "/inner")).rejects.toMatchObject({ code: "not_invocable" });
  expect(await agent.history("c")).toEqual([]);
});

test("one with paths loads only once a matching file is in play", async () => {
  const script = [
    load("sql"),
    call("write", { path: "a.ts" }),
    load("sql"),
    call("write", { file_path: "db/a.sql" }),
    load("sql"),
    "Done.",
    load("sql"),
    "Done.",
  ];
  const { agent, model, outputs } = setUp([define("sql", 'paths: "**/*.sql"', "SQL body")], script);
  await agent.run("a", "Go");
  expect(outputs()).toEqual([
    like(/applies only/),
    "write ran",
    like(/applies only/),
    "write ran",
    like(/SQL body/),
  ]);
  expect(new Set(model.requests.map(({ system }) => system)).size).toBe(1);
  await agent.run("b", "Go", { files: ["b.sql"] });
  expect(outputs()).toEqual([like(/SQL body/)]);
});

test("the files of a skill can be read once it is loaded", async () => {
  const script = [load("a", { file: "x.md" }), load("a"), load("a", { file: "x.md" }), "Done."];
  const { agent, outputs } = setUp([define("a", "", "Body")], script, {
    definitions: { readResource: (ref, path) => `${ref}/${path}` },
  });
  await agent.run("c", "Go");
  expect(outputs()).toEqual([like(/Load a first/), like(/Body/), "Body/x.md"]);
});

describe("tool lists", () => {
  const review = define(
    "review",
    "allowed-tools: Bash(git log:*)\ndisallowed-tools: Write",
    "Review.",
  );
  const tries = {
    calls: [
      { name: "write" },
      ...["git log", "make"].map((command) => ({ name: "run", input: { command } })),
    ],
  };

  test("deny until the turn ends, and tell the hook what is expected without granting it", async () => {
    const asked = [];
    const approve = ({ input, expectedBy }) => (
      asked.push([input.command, expectedBy]),
      input.command !== "git log"
    );
    const { agent, outputs } = setUp([review], [tries, "Done.", call("write"), "Done."], {
      approve,
    });
    await agent.run("c", "/review");
    expect(outputs()).toEqual([like(/Refused by review/), like(/was refused/), "run ran"]);
    expect(asked).toEqual([
      ["git log", ["review"]],
      ["make", []],
    ]);
    await agent.run("c", "Now write");
    expect(outputs().at(-1)).toBe("write ran");
  });

  test("are a limit with limitInline", async () => {
    const { agent, outputs } = setUp([review], [load("review"), tries, "Done."], {
      definitions: { limitInline: true },
    });
    await agent.run("c", "Go");
    expect(outputs().slice(1)).toEqual([like(/Refused/), "run ran", like(/Refused/)]);
  });
});

test("F18: skills in use survive word for word, and one with no room leaves its name", async () => {
  // Each takes about two fifths of the room that skills may hold.
  const bodies = ["old", "mid", "new"].map((name) => prose(name, 85));
  const definitions = ["old", "mid", "new"].map((slug, at) => define(slug, "", bodies[at]));
  const reads = Array.from({ length: 30 }, (_, page) => call("read", { page }));
  const { agent, model } = setUp(definitions, [
    load("old"),
    load("new"),
    "Loaded.",
    ...reads,
    "Done.",
    ...reads,
    "Done.",
  ]);
  await agent.run("c", "Go");
  const events = await eventsOf(agent.run("c", "/mid"));
  await agent.run("c", "More");
  expect(ofType(events, "compaction").length).toBeGreaterThan(2);
  const sent = textsIn(model.requests.at(-1)).join("\n");
  expect(bodies.map((body) => sent.split(body).length - 1)).toEqual([0, 1, 1]);
  expect(textsIn(model.requests.at(-1))[0]).toMatch(/\bold\b/);
});

describe("a fork", () => {
  const scout = define(
    "scout",
    "context: fork\nallowed-tools: Read, Write, Skill",
    "Scout $ARGUMENTS.",
  );
  const careful = define("careful", "disallowed-tools: Write", "Careful.");
  const tries = {
    calls: [{ name: "write" }, { name: "run" }, { name: "read", input: { page: 1, lines: 1 } }],
  };

  test("has its own conversation and no more rights than its parent, and returns only its answer", async () => {
    const script = [load("scout", { arguments: "north" }), tries, "All clear.", "Done."];
    const { agent, model, outputs } = setUp([scout, careful], script);
    const events = await eventsOf(agent.run("c", "/careful secret"));
    expect(textsIn(model.requests[1])).toEqual(["/scout north", like(/Scout north\./)]);
    expect(outputs(2)).toEqual([
      like(/Refused by careful/),
      like(/Refused by scout/),
      like(/^Line 0/),
    ]);
    expect(outputs()).toEqual(["All clear."]);
    expect(ofType(events, "text").map(({ text }) => text)).toEqual(["Done."]);
    expect(ofType(events, "usage").map(({ source }) => source)).toEqual([
      "model",
      "fork",
      "fork",
      "model",
    ]);
    expect(await agent.store.list("local")).toHaveLength(2);
    await agent.delete("c");
    expect(await agent.store.list("local")).toEqual([]);
  });

  test("streams its text and calls apart from its parent's", async () => {
    const { agent } = setUp([scout], [load("scout"), call("write"), "Clear.", "Done."]);
    const inner = ofType(await eventsOf(agent.run("c", "Go")), "fork");
    expect(inner).toMatchObject([
      { name: "scout", event: { type: "tool-call", name: "write" } },
      { name: "scout", event: { type: "tool-result", output: "write ran" } },
      { name: "scout", event: { type: "text", text: "Clear." } },
    ]);
    expect(await agent.store.list("local")).toContain(inner[0].id);
  });

  test("is offered only the tools that it may call, and the same ones throughout", async () => {
    const logs = define("logs", "context: fork\nallowed-tools: Bash(git log:*)", "Look.");
    const { agent, model } = setUp([scout, logs, careful], [load("careful"), "Clear.", "Clear."]);
    await agent.run("a", "/scout");
    await agent.run("b", "/logs");
    expect(model.requests.map(({ tools }) => tools.map(({ name }) => name).join(" "))).toEqual([
      "read write recall skill",
      "read write recall skill",
      "run recall",
    ]);
    expect(model.requests[2].system).toBeUndefined();
  });

  test("typed by the user is the turn's answer, and resumes where it failed", async () => {
    const down = new ModelError("Down", { kind: "server" });
    const { agent, model } = setUp([scout], [call("write"), down, "All clear.", "Yes."]);
    await expect(agent.run("c", "/scout south")).rejects.toBe(down);
    expect(await agent.resume("c")).toMatchObject({ reason: "stop", text: "All clear." });
    expect(model.requests[2].messages).toEqual(model.requests[1].messages);
    await agent.run("c", "Sure?");
    expect(textsIn(model.requests[3])).toEqual(["/scout south", "All clear.", "Sure?"]);
  });

  test("cannot nest without end", async () => {
    const { agent } = setUp([scout], (request) => resultsIn(request)[0]?.output ?? load("scout"));
    expect((await agent.run("c", "Go")).text).toMatch(/at most 3 deep/);
    expect(await agent.store.list("local")).toHaveLength(4);
    const list = vi.spyOn(agent.store, "list");
    await agent.delete("c");
    expect(list).not.toHaveBeenCalled();
    expect(await agent.store.list("local")).toEqual([]);
  });
});
