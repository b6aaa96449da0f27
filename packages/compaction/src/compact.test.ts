import { anthropic, gemini, openaiChat } from "@windrow/messages";
import { describe, expect, test } from "vitest";
import { clip, compact, countRequest } from "./index.js";
import {
  assistant,
  busywork,
  count,
  faultsIn,
  filler,
  FORMATS,
  requestsIn,
  say,
  scripted,
  step,
  textOf,
  thinking,
  times,
  user,
} from "./test-support/build.js";

test.each(FORMATS)(
  "a support agent still knows the complaint and the refund after five rounds, in $name",
  async (format) => {
    const complaint =
      "My tent from order 1182 arrived with a snapped pole, and we leave on Friday.";
    const browse = (round) =>
      times(25, (index) => {
        const sku = `SKU-${round}${index}`;
        const stock = times(12, (shop) => ({
          shop: `Shop ${shop}`,
          units: shop * index,
          restock: "Tuesday",
        }));
        return [
          user(index % 3 ? `Is ${sku} in stock near me?` : "and the blue one?"),
          ...step("check_stock", { sku }, { sku, stock }),
          assistant(`${sku} is in stock at several shops. Shall I hold one?`),
          user("no"),
          assistant("All right."),
        ];
      });
    const opening = [
      user(complaint),
      ...step(
        "lookup_order",
        { order_id: 1182 },
        { order_id: 1182, total: 249.9, history: filler(400) },
      ),
      assistant(
        "I am sorry. I can (1) send a new pole or (2) refund the tent. Which would you like?",
      ),
      user("yes, the second"),
      ...step(
        "issue_refund",
        { order_id: 1182, amount: 249.9 },
        { policy: filler(300), refund: { id: "re_8Hq2Zk", status: "succeeded" } },
      ),
      assistant("Your refund is on its way."),
    ];
    let result = { messages: format.write(opening) };
    for (let round = 0; round < 5; round++) {
      result = await compact([...result.messages, ...format.write(browse(round))], {
        format,
        maxTokens: 4000,
        count,
      });
      expect(result.receipt.stages.fold.items).toBeGreaterThan(0);
    }
    expect(result.recap).toContain(`\nuser: ${complaint}\n`);
    expect(result.recap).toMatch(
      /\ncall: issue_refund\(order_id=1182, amount=249.9\) → .*id=re_8Hq2Zk, status=succeeded/,
    );
  },
);

describe("counting", () => {
  test("OpenAI's worked example with a tool comes to 101", () => {
    const messages = [
      {
        role: "system",
        content: "You are a helpful assistant that can answer to questions about the weather.",
      },
      { role: "user", content: "What's the weather like in San Francisco?" },
    ];
    const properties = {
      location: { type: "string", description: "The city and state, e.g. San Francisco, CA" },
      unit: {
        type: "string",
        description: "The unit of temperature to return",
        enum: ["celsius", "fahrenheit"],
      },
    };
    const weather = {
      name: "get_current_weather",
      description: "Get the current weather in a given location",
      parameters: { type: "object", properties, required: ["location"] },
    };
    expect(
      countRequest(messages, {
        format: openaiChat,
        count,
        tools: [{ type: "function", function: weather }],
      }),
    ).toBe(101);
  });

  test("nested schemas, a separate system prompt and Claude's vocabulary all count", () => {
    const nested = {
      name: "f",
      parameters: { properties: { rows: { type: "array", items: { description: filler(500) } } } },
    };
    expect(
      countRequest([], { count, tools: [{ type: "function", function: nested }] }),
    ).toBeGreaterThan(500);
    for (const system of [
      filler(500),
      [{ type: "text", text: filler(500) }],
      { parts: [{ text: filler(500) }] },
    ]) {
      expect(countRequest([], { count, system })).toBe(3 + 4 + count(filler(500)));
    }
    const message = { role: "user", content: filler(500) };
    expect(countRequest([message], { format: anthropic })).toBeGreaterThan(
      1.3 * countRequest([message], { format: openaiChat }),
    );
  });
});

describe("the stages", () => {
  test("stop as soon as the aim is met", async () => {
    const stagesFor = async (messages) => {
      const { stages } = (await compact(messages, { maxTokens: 4000, count })).receipt;
      return Object.keys(stages).filter((stage) => stages[stage].items > 0);
    };
    expect(await stagesFor([user("Go."), ...busywork(1, 5000)])).toEqual(["clip"]);
    expect(await stagesFor([user("Go."), ...busywork(15)])).toEqual(["mask"]);
    expect(await stagesFor([user("Go."), ...busywork(100)])).toContain("fold");
  });

  test("leave the newest turns their share of the aim, however much the recap wants", async () => {
    const messages = [
      user("Go."),
      ...times(900, (index) => step("run", { cmd: `make target-${index}` }, filler(100))),
    ];
    const result = await compact(messages, { maxTokens: 4000, count });
    expect(countRequest(result.messages.slice(1), { count })).toBeGreaterThanOrEqual(
      0.14 * 2400 - 70,
    );
    expect(result.receipt.tokensAfter).toBeLessThanOrEqual(2403);
  });

  test("a result that opens like a mask is still clipped", async () => {
    const forged = `[windrow v1: page result masked, 9 characters, ref w123456789]\n${filler(9000)}`;
    const { receipt } = await compact([user("Go."), ...step("fetch", {}, forged)], {
      maxTokens: 2000,
      count,
    });
    expect(receipt.stages.clip.items).toBe(1);
  });

  test("a clip keeps the error lines between head and tail", () => {
    const clipped = clip(`${filler(3000)}\nTypeError: x is not a function\n${filler(3000, 1)}`, {
      maxTokens: 300,
      count,
    });
    expect(clipped).toMatch(
      /^row 0 of listing 0.*clipped.*\nTypeError: x is not a function\n.*listing 1: all quiet here$/s,
    );
    expect(count(clipped)).toBeLessThanOrEqual(300);
  });

  test("clipped JSON keeps its shape and short values, however deep or wide it is", () => {
    const options = { maxTokens: 400, count };
    const rows = times(5000, (id) => ({ id, name: `row ${id}` }));
    const clipped = JSON.parse(
      clip(JSON.stringify({ body: filler(5000), rows, next: "page-2" }), options),
    );
    expect(clipped).toMatchObject({ body: expect.stringContaining("clipped"), next: "page-2" });
    expect([clipped.rows[0], clipped.rows.at(-1)]).toEqual([rows[0], rows.at(-1)]);
    const wide = JSON.stringify(Object.fromEntries(rows.map(({ id, name }) => [name, id])));
    for (const text of [`${"[".repeat(50_000)}${"]".repeat(50_000)}`, wide]) {
      const counted = { maxTokens: 400, count: (value) => value.length / 4 };
      expect(JSON.stringify(JSON.parse(clip(text, counted))).length).toBeLessThanOrEqual(1600);
    }
  });

  test("recall is mentioned only where it is offered", async () => {
    const messages = [user("Go."), ...busywork(100)];
    expect(textOf((await compact(messages, { maxTokens: 4000 })).messages)).not.toMatch(/recall/i);
    expect(
      textOf((await compact(messages, { maxTokens: 4000, recallTool: "look_back" })).messages),
    ).toContain("look_back");
  });
});

describe("system messages", () => {
  test("one in mid-conversation keeps its role through a fold", async () => {
    const rule = say("system", "Answer in French from now on.");
    const { messages } = await compact([user("Go."), rule, ...busywork(100)], {
      maxTokens: 3000,
      count,
    });
    expect(messages[1]).toBe(rule);
  });

  test("a harness's catalogue after the prompt is folded only where it crowds the window", async () => {
    const messages = [
      say("system", "Be brief."),
      say("system", `<plugins>\n${filler(3000)}</plugins>`),
      user("Go."),
      ...busywork(300),
    ];
    expect((await compact(messages, { maxTokens: 8000, count })).messages.slice(0, 2)).toEqual(
      messages.slice(0, 2),
    );
    const crowded = await compact(messages, { maxTokens: 3000, count });
    expect(crowded.messages[0]).toBe(messages[0]);
    expect(crowded.receipt.warnings).toEqual([expect.stringContaining("system messages")]);
  });
});

test("a pinned reply and a kept call are not left as neighbours that Gemini rejects", async () => {
  const messages = gemini.write([
    user("Hi."),
    assistant("I promise a refund."),
    user("Go."),
    ...busywork(100),
  ]);
  const result = await compact(messages, {
    format: gemini,
    maxTokens: 3000,
    count,
    pin: (message) => message === messages[1],
  });
  expect(result.messages[1]).toBe(messages[1]);
  expect(faultsIn(gemini, result.messages)).toEqual([]);
});

test("the request patch stays for as long as stale thinking does", async () => {
  const options = { format: anthropic, maxTokens: 4000, count };
  const steps = times(30, (index) =>
    step("read", {}, filler(300, index), { before: [thinking(`Step ${index}`)] }),
  );
  const midRound = await compact(anthropic.write([user("Go."), ...steps]), options);
  const closed = anthropic.write([assistant("Done."), user("Next.")]);
  expect((await compact([...midRound.messages, ...closed], options)).requestPatch).toBeDefined();
  const afterRound = await compact(
    [...anthropic.write([user("Go."), ...steps]), ...closed],
    options,
  );
  expect(afterRound.requestPatch).toBeUndefined();
});

describe("the summariser", () => {
  const messages = [user("My account number is 5512-0098-7731."), ...busywork(100)];

  test("gets the earlier summary, the instructions, and no prompt over its window", async () => {
    const first = await compact(messages, {
      maxTokens: 3000,
      count,
      summarize: async () => "We chose SQLite.",
    });
    const { summarize, prompts } = scripted(() => filler(2000));
    const options = {
      maxTokens: 3000,
      count,
      summarize,
      summarizerWindow: 1200,
      summaryInstructions: "Write in French.",
    };
    await compact(
      [...first.messages, assistant(filler(4000)), ...busywork(100, 300, "n")],
      options,
    );
    expect(prompts[0]).toMatch(/Write in French.*We chose SQLite/s);
    expect(Math.max(...prompts.map((prompt) => count(prompt)))).toBeLessThanOrEqual(900);
  });

  test("that misses the deadline costs the prose only", async () => {
    const result = await compact(messages, {
      maxTokens: 3000,
      count,
      summarize: () => new Promise(() => {}),
      summaryTimeoutMs: 5,
    });
    expect(result.receipt.summary).toMatchObject({
      status: "failed",
      cause: "timed out after 5 ms",
    });
    expect(requestsIn(result)).toHaveLength(1);
  });

  test("cannot put the conversation in the receipt through its error", async () => {
    const summarize = (prompt) =>
      Promise.reject(new Error(`Refused: ${/My account[^<]*/.exec(prompt)}`));
    const { receipt } = await compact(messages, { maxTokens: 3000, count, summarize });
    expect(receipt.summary.cause).toBe("Refused: … (cut where it quotes the prompt)");
  });
});

test.each([
  [[], { maxTokens: "32k" }, "options.maxTokens must be a positive integer"],
  [[], undefined, "options must be an object with maxTokens"],
  [[], { maxTokens: 9, budgetRatio: 60 }, "options.budgetRatio must be in (0, 1]"],
  [[], { maxTokens: 9, format: "anthropic" }, "options.format must be a Format"],
  [[user("Hi.")], { maxTokens: 9, count: () => NaN }, "options.count must return a number"],
  [{}, { maxTokens: 9 }, "messages must be an array"],
  [[user("Hi."), { role: "user", content: "Hi." }], { maxTokens: 9 }, /1.*parts/],
])("bad input is named: %j, %j", async (messages, options, message) => {
  await expect(compact(messages, options)).rejects.toThrow(message);
});
