// Drives a framework's own loop through what goes wrong in a chat product.
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Chat } from "./chats.js";
import { isSummary, jsonStore, startModel, type Server } from "./scenario.js";

const MAX_TOKENS = 2200;

const refusal = (message: string) =>
  Response.json(
    { type: "error", error: { type: "invalid_request_error", message } },
    { status: 400 },
  );

const misreport = (factor: number) => async (send: () => Promise<Response>) => {
  const response = await send();
  const body = (await response.text()).replace(
    /("(?:prompt|input)_tokens":)(\d+)/g,
    (_, name, tokens) => `${name}${Math.round(tokens * factor)}`,
  );
  return new Response(body, {
    status: response.status,
    headers: { "content-type": "application/json" },
  });
};

/** Each befalls one request of the loop. */
const PROVIDER_MISHAPS = {
  none: (send) => send(),
  "no usage": misreport(0),
  "low usage": misreport(0.1),
  "high usage": misreport(1.4),
  "absurd usage": misreport(40),
  overflow: async () => refusal("prompt is too long"),
  "overflow of a tiny window": async () => refusal("prompt is too long: 900 tokens > 64 maximum"),
};

const SUMMARIES = {
  written: (text: string) => `So far: ${[...new Set(text.match(/tag\d+x/g))].join(" ")}.`,
  empty: () => "",
  refused: () => ({ fault: "raw", status: 400, body: "{}" }),
  "a tool call": () => ({ calls: [{ name: "read", input: { book: "forbidden", page: 1 } }] }),
};

const often = <T extends string>(usual: T, ...others: T[]) =>
  fc.oneof(fc.constant(usual), fc.constantFrom(usual, ...others));

const turn = fc.record({
  pages: fc.integer({ min: 2, max: 4 }),
  user: often("goes on", "regenerates", "edits"),
  back: fc.integer({ min: 1, max: 6 }),
  process: often("lives", "restarts", "loses its state", "finds its state damaged"),
  provider: often("none", ...Object.keys(PROVIDER_MISHAPS)),
  summary: often("written", ...Object.keys(SUMMARIES)),
});

const script = (apis: readonly string[]) =>
  fc.record({
    api: fc.constantFrom(...apis),
    isStored: fc.boolean(),
    autoRecall: fc.boolean(),
    summarizeAhead: fc.boolean(),
    turns: fc.array(turn, { minLength: 10, maxLength: 14 }),
  });

function expectValid(server: Server, from: number, tags: string[]) {
  // After a lost state only the provider knows which thinking is stale. It says so, and is asked again.
  expect(server.rejections.filter(({ rule }) => rule !== "stale-thinking")).toEqual([]);
  for (const request of server.requests.slice(from)) {
    expect(request.tokens).toBeLessThanOrEqual(MAX_TOKENS);
    expect(request.text).not.toContain("of forbidden");
    // Nothing of a branch that the user left may come back, in a recap or in a summary.
    expect(tags).toEqual(expect.arrayContaining(request.text.match(/tag\d+x/g) ?? []));
  }
  expect(server.requests.findLast((request) => !isSummary(request))!.text).toContain(tags.at(-1));
}

export function testMishaps<Line, Message>(chat: Chat<Line, Message>, runs: number) {
  async function play({ api, isStored, turns, ...switches }) {
    let now = turns[0];
    const server = await startModel({
      contextWindow: undefined,
      reasoning: true,
      summary: ({ text }) => SUMMARIES[now.summary](text),
    });
    const store = jsonStore();
    const background: Promise<void>[] = [];
    const create = () =>
      chat.create({
        ...{ maxTokens: MAX_TOKENS, summarize: true, ...switches, onReceipt() {} },
        ...(isStored && chat.stores && { key: "chat", ...store }),
        waitUntil: (promise) => background.push(promise),
      });
    let line = create();
    let history: Message[] = [];
    const said: { before: Message[]; tag: string }[] = [];

    for (const [index, next] of turns.entries()) {
      now = next;
      if (now.process !== "lives") line = create();
      if (now.process === "loses its state") await store.save("chat", null);
      if (now.process === "finds its state damaged")
        await store.save("chat", { version: 2, plan: 1 });

      const undone = said.splice(
        Math.max(0, said.length - { "goes on": 0, regenerates: 1, edits: now.back }[now.user]),
      );
      const tag = (now.user === "regenerates" && undone[0]?.tag) || `tag${index}x`;
      history = undone[0]?.before ?? history;
      said.push({ before: history, tag });

      const from = server.requests.length;
      const text = `This is ${tag}. Read ${now.pages} pages of north.`;
      const say = () => chat.say(server, line, { api, history, text });
      server.befallNext(PROVIDER_MISHAPS[now.provider]);
      // Where the integration is not shown the error, the user sees it and tries again.
      const mustRetry = now.provider.startsWith("overflow") && !chat.retries;
      if (mustRetry) await expect(say()).rejects.toThrow(/too long/);
      const result = await say();
      await Promise.all(background);

      expect(result.reply).toBe("Done.");
      expectValid(
        server,
        from,
        said.map((each) => each.tag),
      );
      history = result.history;
    }
  }

  test(
    "every request fits and is valid through any mishaps, and each turn is answered",
    { timeout: runs * 60_000 },
    () =>
      fc.assert(fc.asyncProperty(script(chat.apis), play), { numRuns: runs, endOnFailure: true }),
  );
}
