import { anthropic, bedrock, ollama, openaiChat, openaiResponses } from "@windrow/messages";
import { problemsIn } from "@windrow/strict-server";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compact, ContextTooSmallError, countRequest, createCompactor } from "../index.js";
import { count, filler, times } from "../test-support/build.js";
import { conversationIn } from "../test-support/conversations.js";
import {
  alternatingChat,
  anthropicConversation,
  responsesConversation,
} from "../test-support/provider-conversations.js";

const numRuns = Number(process.env.WINDROW_RUNS ?? 25);
const limit = fc.integer({ min: 1500, max: 5000 });

/** The ways to compact: once, again and again on the last result, and with a compactor. */
const WAYS = {
  once: async function* (messages, options) {
    yield [messages, await compact(messages, options)];
  },
  repeatedly: async function* (messages, options) {
    let [kept, start] = [[], 0];
    for (const end of requestEnds(messages, options.format)) {
      const result = await compact([...kept, ...messages.slice(start, end)], options);
      [kept, start] = [result.messages, end];
      yield [messages.slice(0, end), result];
    }
  },
  compactor: async function* (messages, options) {
    let [state, last] = [undefined, []];
    for (const end of requestEnds(messages, options.format)) {
      const compactor = createCompactor({ ...options, state });
      const result = await compactor.prepare(messages.slice(0, end));
      state = JSON.parse(JSON.stringify(compactor.state()));
      if (!result.receipt.compacted) expect(result.messages.slice(0, last.length)).toEqual(last);
      last = result.messages;
      yield [messages.slice(0, end), result];
    }
  },
};

function requestEnds(messages, format) {
  const roles = messages.map((message) => format.read(message).role);
  const ends = [...roles.keys()].filter(
    (at) => at > 0 && roles[at] === "assistant" && roles[at - 1] !== "assistant",
  );
  return [...ends, messages.length];
}

/** Checks each request that `way` makes, with one short message pinned. */
function holds(way, format, conversations, check) {
  const property = fc.asyncProperty(conversations, limit, fc.nat(), async (all, maxTokens, at) => {
    const pinned = all[at % all.length];
    const pin = (message) => message === pinned && JSON.stringify(message).length < 600;
    const options = { format, maxTokens, count, family: "openai", pin };
    for await (const [history, { messages, receipt, recap }] of WAYS[way](all, options)) {
      expect(countRequest(messages, options)).toBe(receipt.tokensAfter);
      expect(receipt.tokensAfter).toBeLessThanOrEqual(maxTokens);
      expect(receipt.repairs).toEqual([]);
      // A recap that was missed would be quoted in the next as the user's words.
      if (recap) expect(JSON.stringify(messages).match(/windrow-recap version/g)).toHaveLength(1);
      check(messages, history);
    }
  });
  return fc.assert(property, { numRuns, endOnFailure: true });
}

const blocksOf = (messages) =>
  messages.flatMap(({ content }) => (Array.isArray(content) ? content : []));
const lastOf = (items, type) => items.findLast((item) => item.type === type);
const allOf = (items, type) => items.filter((item) => item.type === type);

describe.each(Object.keys(WAYS))("compacted %s", (way) => {
  test("Anthropic's own items stay whole and where the API allows them", () =>
    holds(way, anthropic, anthropicConversation, (messages, history) => {
      expect(problemsIn("anthropic", history)).toEqual([]);
      expect(problemsIn("anthropic", messages)).toEqual([]);
      const [kept, given] = [blocksOf(messages), blocksOf(history)];
      expect(lastOf(kept, "compaction")).toEqual(lastOf(given, "compaction"));
      expect(allOf(kept, "tool_removal")).toEqual(allOf(given, "tool_removal"));
      const effort = (all) => all.findLast(({ output_config }) => output_config);
      expect(effort(messages)).toBe(effort(history));
      const forScript = new Set(given.flatMap(({ caller, id }) => (caller ? id : [])));
      for (const block of kept)
        if (forScript.has(block.tool_use_id)) expect(given).toContainEqual(block);
      // The API reads nothing before its own compaction, so the recap must come after it.
      const text = JSON.stringify(messages);
      const unread = text.slice(0, Math.max(0, text.lastIndexOf('"type":"compaction"')));
      if (way === "once") expect(unread).not.toContain("<windrow-recap");
    }));

  test("OpenAI's compaction item, settings and added tools stay", () =>
    holds(way, openaiResponses, responsesConversation, (messages, history) => {
      expect(problemsIn("openai-responses", messages)).toEqual([]);
      for (const type of ["compaction", "configuration_update"])
        expect(lastOf(messages, type)).toBe(lastOf(history, type));
      expect(allOf(messages, "additional_tools")).toEqual(allOf(history, "additional_tools"));
    }));

  test("roles that alternated still do, by Mistral's rules too", () =>
    holds(way, openaiChat, alternatingChat({ hasTools: true }), (messages) => {
      expect(
        problemsIn("openai-chat", messages, { alternating: true, dialect: "mistral" }),
      ).toEqual([]);
    }));

  test("DeepSeek finds reasoning in every reply", () => {
    const reasons = (message) =>
      message.role === "assistant" ? { ...message, reasoning_content: "Hm." } : message;
    const chats = alternatingChat({ hasTools: true }).map((chat) => chat.map(reasons));
    const tools = [{ type: "function", function: { name: "read" } }];
    return holds(way, openaiChat, chats, (messages) => {
      expect(problemsIn("openai-chat", { messages, tools }, { dialect: "deepseek" })).toEqual([]);
    });
  });
});

test.each([bedrock, ollama])(
  "$name: a result fits, opens with the user and pairs its calls",
  (format) => {
    const conversations = conversationIn([format]).map(({ messages }) => messages);
    return holds("once", format, conversations, (messages) => {
      expect(messages.find(({ role }) => role !== "system").role).toBe("user");
      messages.forEach((message, at) => {
        const idsIn = (wire, key) =>
          (wire?.content ?? []).flatMap((it) => it[key]?.toolUseId ?? []);
        if (format === bedrock) {
          expect(message.role).not.toBe(messages[at - 1]?.role);
          expect(idsIn(message, "toolResult")).toEqual(idsIn(messages[at - 1], "toolUse"));
        } else {
          const { tool_calls: calls = [] } = message;
          expect(messages.slice(at + 1, at + 1 + calls.length).map((it) => it.tool_name)).toEqual(
            calls.map((it) => it.function.name),
          );
        }
      });
    });
  },
);

describe("in a long tool loop", () => {
  const user = (content) => ({ role: "user", content });
  const loop = (name, before = () => []) =>
    times(30, (at) => [
      {
        role: "assistant",
        content: [...before(at), { type: "tool_use", id: `c${at}`, name, input: {} }],
      },
      user([{ type: "tool_result", tool_use_id: `c${at}`, content: filler(400, at) }]),
    ]);
  const options = { format: anthropic, maxTokens: 3000, count };

  test("a searched tool stays loaded while it is in use", async () => {
    const reference = { type: "tool_reference", tool_name: "crm" };
    const search = [
      user("List the customers."),
      { role: "assistant", content: [{ type: "tool_use", id: "s", name: "find", input: {} }] },
      user([{ type: "tool_result", tool_use_id: "s", content: [reference] }]),
    ];
    expect((await compact([...search, ...loop("crm")], options)).messages).toContain(search[2]);

    const output = {
      type: "tool_search_output",
      call_id: "s",
      execution: "client",
      tools: [{ type: "function", name: "crm" }],
    };
    const items = [
      search[0],
      { type: "tool_search_call", call_id: "s", execution: "client", arguments: {} },
      output,
      ...openaiResponses.write(loop("crm").map(anthropic.read)),
    ];
    expect((await compact(items, { ...options, format: openaiResponses })).messages).toContain(
      output,
    );
  });

  test.each([
    [{ model: "claude-sonnet-5-6" }, 1, true],
    [{ model: "claude-sonnet-5-6", canPatch: false }, 0, false],
    [{ model: "claude-haiku-4-5", canPatch: false }, 1, false],
  ])(
    "with %j, %i thinking blocks stay, and there is a patch: %s",
    async (more, blocks, isPatched) => {
      const history = [
        user("Go."),
        ...loop("read", (at) => [{ type: "thinking", thinking: "", signature: `s${at}` }]),
      ];
      const { messages, requestPatch } = await compact(history, { ...options, ...more });
      expect(allOf(blocksOf(messages), "thinking")).toHaveLength(blocks);
      expect(requestPatch !== undefined).toBe(isPatched);
    },
  );

  test("another maker's model gets its thinking back with every call", async () => {
    const history = [
      user("Go."),
      ...loop("read", (at) => [{ type: "thinking", thinking: "", signature: `s${at}` }]),
    ];
    const { messages, requestPatch } = await compact(history, {
      ...options,
      model: "deepseek-v4-pro",
    });
    const blocks = blocksOf(messages);
    expect(allOf(blocks, "thinking")).toHaveLength(allOf(blocks, "tool_use").length);
    expect(requestPatch).toBeUndefined();
  });

  test.each([
    [{ type: "item_reference", id: "msg_1" }, /server holds/],
    [{ type: "compaction_trigger" }, /own compaction/],
  ])("a request with %j is left alone, with a warning", async (item, warning) => {
    const items = [user("Go."), ...openaiResponses.write(loop("read").map(anthropic.read)), item];
    const settings = { ...options, format: openaiResponses };
    for (const result of [
      await compact(items, settings),
      await createCompactor(settings).prepare(items),
    ]) {
      expect(result.messages).toEqual(items);
      expect(result.receipt.warnings).toEqual([expect.stringMatching(warning)]);
    }
  });

  test("a provider's compaction that cannot fit is refused, and never cut", async () => {
    const block = { type: "compaction", content: filler(4000), signature: "signed" };
    await expect(compact([user([block]), ...loop("read")], options)).rejects.toThrow(
      ContextTooSmallError,
    );
  });
});
