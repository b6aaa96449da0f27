// The strictest reading of each API's rules, on the wire and without the code under test.
import { strict as assert } from "node:assert";
import { modelMessageSchema } from "ai";

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const list = (content) =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;
const sameIds = (a, b) => assert.deepEqual(a.toSorted(), b.toSorted());

function plainIds(ids) {
  for (const id of ids) assert.match(id, /^[\w-]{1,40}$/);
  assert.equal(new Set(ids).size, ids.length);
}

/** Each message's calls are answered by the very next message, and by no other. */
function answeredNext(messages, callsOf, resultsOf, compare = sameIds) {
  [...messages, undefined].forEach((message, at) =>
    compare(message ? resultsOf(message) : [], at > 0 ? callsOf(messages[at - 1]) : []),
  );
}

export const STRICT = {
  "openai-chat"(messages) {
    let open = [];
    for (const { role, content, tool_calls = [], tool_call_id, ...others } of messages) {
      assert.deepEqual(others, {});
      if (role !== "user") assert(typeof content === "string" || tool_calls.length > 0);
      if (role === "tool") {
        assert(open.includes(tool_call_id));
        open = open.filter((id) => id !== tool_call_id);
        continue;
      }
      assert.deepEqual(open, []);
      open = tool_calls.map(({ id }) => id);
      for (const call of tool_calls) {
        assert.match(call.function.name, /^[\w-]+$/);
        assert(isObject(JSON.parse(call.function.arguments)));
      }
    }
    assert.deepEqual(open, []);
    plainIds(messages.flatMap((m) => m.tool_calls ?? []).map(({ id }) => id));
  },

  "openai-responses"(items) {
    const ids = (type) => items.filter((item) => item.type === type).map((item) => item.call_id);
    plainIds(ids("function_call"));
    sameIds(ids("function_call"), ids("function_call_output"));
    for (const item of items) {
      assert.equal(item.id, undefined);
      assert.match(item.type ?? item.role, /^(function_call(_output)?|system|user|assistant)$/);
      if (item.role === "assistant") assert.equal(typeof item.content, "string");
    }
  },

  anthropic(messages) {
    const turns = [];
    for (const { role, content, ...others } of messages) {
      assert.deepEqual(others, {});
      assert.match(role, /^(user|assistant)$/);
      assert(list(content).length > 0);
      if (turns.at(-1)?.role === role) turns.at(-1).blocks.push(...list(content));
      else turns.push({ role, blocks: [...list(content)] });
    }
    const of = (type) => (turn) => turn.blocks.filter((block) => block.type === type);
    const callIds = (turn) => of("tool_use")(turn).map(({ id }) => id);
    answeredNext(turns, callIds, (turn) => of("tool_result")(turn).map((r) => r.tool_use_id));
    plainIds(turns.flatMap(callIds));
    for (const turn of turns) {
      const results = of("tool_result")(turn);
      assert.deepEqual(turn.blocks.slice(0, results.length), results);
      const nested = results.flatMap(({ content }) => (Array.isArray(content) ? content : []));
      for (const block of [...turn.blocks, ...nested]) {
        assert.match(
          block.type,
          /^(text|image|document|(redacted_)?thinking|tool_use|tool_result)$/,
        );
        if (block.type === "text") assert.match(block.text, /\S/);
        if (block.type === "thinking") assert(block.signature);
        if (block.type === "tool_use") assert(isObject(block.input));
        if (block.is_error) assert.match(block.content, /\S/);
        if (block.source?.data)
          assert.match(block.source.media_type, /^(image\/png|application\/pdf)$/);
      }
    }
  },

  gemini(contents) {
    const all = (key) => (content) => content.parts.flatMap((part) => part[key] ?? []);
    const names = (key) => (content) => all(key)(content).map(({ id, name }) => [id, name]);
    answeredNext(contents, names("functionCall"), names("functionResponse"), assert.deepEqual);
    contents.forEach((content, at) => {
      assert.match(content.role, /^(user|model)$/);
      assert(content.parts.length > 0);
      for (const { response } of all("functionResponse")(content)) assert(isObject(response));
      for (const { args } of all("functionCall")(content)) assert(isObject(args));
      const call = content.parts.find((part) => part.functionCall);
      if (!call) return;
      assert.equal(contents[at - 1].role, "user");
      assert.equal(call.thoughtSignature, "skip_thought_signature_validator");
    });
  },

  bedrock(messages) {
    const all = (key) => (message) => message.content.flatMap((block) => block[key] ?? []);
    const ids = (key) => (message) => all(key)(message).map(({ toolUseId }) => toolUseId);
    answeredNext(messages, ids("toolUse"), ids("toolResult"));
    plainIds(messages.flatMap(ids("toolUse")));
    messages.forEach((message, at) => {
      assert.match(message.role, /^(user|assistant)$/);
      assert.notEqual(message.role, messages[at - 1]?.role);
      assert(message.content.length > 0);
      const nested = all("toolResult")(message).flatMap(({ content }) => content);
      for (const block of [...message.content, ...nested]) {
        const [[kind, value], ...others] = Object.entries(block);
        assert.deepEqual(others, []);
        assert.match(kind, /^(text|image|document|reasoningContent|toolUse|toolResult)$/);
        if (kind === "text") assert.match(value, /\S/);
        if (kind === "toolUse") assert.match(value.name, /^[\w-]+$/);
        if (kind === "document") assert.match(value.name, /^[a-z\d ()[\]-]+$/i);
        if (value.source) assert(value.source.bytes instanceof Uint8Array);
      }
    });
  },

  ollama(messages) {
    let open = [];
    for (const { role, content, tool_calls = [], tool_name, images = [] } of messages) {
      assert.equal(typeof content, "string");
      for (const image of images) assert.match(image, /^[\w+/=]+$/);
      for (const call of tool_calls) assert(isObject(call.function.arguments));
      if (role === "tool") assert.equal(tool_name, open.shift());
      else {
        assert.deepEqual(open, []);
        open = tool_calls.map((call) => call.function.name);
      }
    }
    assert.deepEqual(open, []);
  },

  "ai-sdk"(messages) {
    for (const message of messages) modelMessageSchema.parse(message);
    const ids = (type) => (message) =>
      list(message.content).flatMap((part) => (part.type === type ? [part.toolCallId] : []));
    answeredNext(messages, ids("tool-call"), ids("tool-result"));
    plainIds(messages.flatMap(ids("tool-call")));
  },
};
