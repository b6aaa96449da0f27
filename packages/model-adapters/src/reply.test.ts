import fc from "fast-check";
import { get_encoding } from "tiktoken";
import { describe, expect, test } from "vitest";
import { generate } from "./index.js";
import { APIS, connect, HELLO, replaying, sse, user } from "./test-support/setup.js";
import { tokenFloor } from "./token-floor.js";

const LONG = { messages: [user("Some words here. ".repeat(1500))], maxOutputTokens: 100 };

describe.each(APIS)("%s reports an overflow", (api) => {
  test.each(["error", "stream-error", "stop-reason", "truncate"])(
    "that arrives as %s",
    async (overflow) => {
      const { model, server } = await connect(api, { contextWindow: 2000, overflow });
      const error = await generate(model, LONG).catch((thrown) => thrown);
      expect(error).toMatchObject({ kind: "context_overflow", retryable: false });
      expect(error.limit ?? 2000).toBeLessThanOrEqual(2100);
      expect(server.overflows).toHaveLength(1);
    },
  );
});

test("detection of a cut prompt can be switched off", async () => {
  const { model } = await connect(
    "chat",
    { contextWindow: 2000, overflow: "truncate" },
    { detectTruncation: false },
  );
  expect((await generate(model, LONG)).stopReason).toBe("stop");
});

test.each([
  ["the window is full", 99_990, 10, true],
  ["nothing came out", 5000, 0, true],
  ["nothing came of a short prompt", 50, 0, false],
  ["the output limit was reached", 99_900, 100, false],
  ["the server has a lower output limit", 50, 10, false],
])("`length` when %s", async (_, prompt_tokens, completion_tokens, isOverflow) => {
  const chunk = {
    choices: [{ finish_reason: "length" }],
    usage: { prompt_tokens, completion_tokens },
  };
  const outcome = await generate(replaying("chat", sse(chunk, "[DONE]")), {
    ...HELLO,
    maxOutputTokens: 100,
  }).catch((error) => error);
  expect(outcome).toMatchObject(
    isOverflow ? { kind: "context_overflow" } : { stopReason: "length" },
  );
});

test("no text looks cut when tiktoken counts all of it", () => {
  const o200k = get_encoding("o200k_base");
  const piece = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc
      .constantFrom(
        " ",
        "\n",
        "-",
        "=",
        "a",
        "0",
        "the ",
        "it's ",
        "中华人民共和国",
        "ありがとうございます",
        "информация ",
      )
      .map((unit) => unit.repeat(40)),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 5 }), (pieces) => {
      const text = pieces.join("");
      expect(o200k.encode_ordinary(text).length).toBeGreaterThanOrEqual(
        Math.floor(tokenFloor(text) * 0.75),
      );
    }),
  );
  o200k.free();
});
