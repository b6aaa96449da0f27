// Valid conversations in each API's own spelling, made without the code under test.
import fc from "fast-check";
import {
  aiSdk,
  anthropic,
  bedrock,
  gemini,
  ollama,
  openaiChat,
  openaiResponses,
} from "../index.js";

export const PNG = "iVBORw0KGgoAAAANSUhEUg==";
const PNG_URL = `data:image/png;base64,${PNG}`;
const PDF_URL = "data:application/pdf;base64,JVBERi0=";
const LINK = "https://example.com/a.png";

const { constant, constantFrom, oneof, tuple } = fc;
const some = (item, maxLength = 3) => fc.array(item, { minLength: 1, maxLength });
const any = (item) => fc.array(item, { maxLength: 2 });
const text = fc.string({ unit: constantFrom(...'ab \n"{🙂'), maxLength: 6 }).map((s) => `t${s}`);
const args = constantFrom({}, { path: "a.ts" }, { n: [1, null, { deep: true }] });
const unknownFields = constantFrom({}, {}, { x_trace: { id: 7 } }, { x_none: null });

/** An object whose fields may be arbitraries, now and then with fields that no API defines. */
function shape(fields, variants = constant({})) {
  const model = Object.entries(fields).map(([key, value]) => [
    key,
    value instanceof fc.Arbitrary ? value : constant(value),
  ]);
  return tuple(fc.record(Object.fromEntries(model)), variants, unknownFields).map((all) =>
    Object.assign({}, ...all),
  );
}
const maybe = (...variants) => constantFrom({}, ...variants);
const join = (...lists) => tuple(...lists).map((all) => all.flat());
const one = (item) => item.map((value) => [value]);
const textOr = (block) => oneof(text, some(block));

/** `round(calls)` gives the messages of one round of calls with their results. */
function conversation({
  system = constant([]),
  user,
  answer,
  round,
  other = one(answer),
  uniqueIds,
}) {
  // Some servers number their calls afresh in each round, and some ids are long or odd.
  const calls = tuple(
    some(constantFrom("read", "read", "shell", "fs.list")),
    oneof(
      constantFrom("call_", "fn.a:", "x".repeat(45)),
      fc.nat(999).map((n) => `c${n}_`),
    ),
  ).map(([names, prefix]) => names.map((name, at) => ({ name, id: prefix + at })));
  const step = oneof(calls.chain(round), calls.chain(round), one(user), one(answer), other);
  return join(
    system,
    one(user),
    fc
      .array(step, { maxLength: 5 })
      .map((steps) => (uniqueIds ? steps.map(withIdsOfStep) : steps).flat()),
  );
}

/** Marks the call ids of a step with its place, for an API that takes each id once. */
function withIdsOfStep(step, at) {
  const mark = (value, key) => {
    if (/^(id|tool_use_id|toolUseId)$/.test(key) && typeof value === "string")
      return `${value}s${at}`;
    if (Array.isArray(value)) return value.map(mark);
    if (value?.constructor !== Object) return value;
    return Object.fromEntries(
      Object.entries(value).map(([name, inner]) => [name, mark(inner, name)]),
    );
  };
  return mark(step);
}

function chatConversation() {
  const textBlock = shape({ type: "text", text });
  const userBlock = oneof(
    textBlock,
    shape({
      type: "image_url",
      image_url: shape({ url: constantFrom(PNG_URL, LINK) }, maybe({ detail: "low" })),
    }),
    shape({ type: "input_audio", input_audio: { data: "UklG", format: "wav" } }),
    shape({
      type: "file",
      file: constantFrom({ file_id: "f" }, { file_data: PDF_URL, filename: "a.pdf" }),
    }),
    shape({ type: "video_url", video_url: { url: LINK } }),
  );
  const extras = maybe(
    { refusal: null, annotations: [] },
    { reasoning_content: "hm" },
    {
      reasoning: "hm",
      reasoning_details: [
        { type: "reasoning.text", text: "hm", signature: "s", format: "anthropic-claude-v1" },
      ],
    },
    {
      thinking_blocks: [
        { type: "thinking", thinking: "", signature: "s" },
        { type: "redacted_thinking", data: "r" },
      ],
    },
  );
  const call = ({ id, name }) =>
    oneof(
      shape({
        id,
        type: "function",
        function: shape({ name, arguments: constantFrom("{}", "", '{ "a": 1 }', '{"cut') }),
      }),
      shape({ id, function: { name, arguments: "{}" } }),
      shape({ id, type: "custom", custom: { name, input: "*** Begin Patch" } }),
    );
  const result = ({ id }) =>
    shape(
      { role: "tool", tool_call_id: id, content: oneof(constant(""), textOr(textBlock)) },
      maybe({ name: "n" }),
    );
  return conversation({
    system: any(shape({ role: constantFrom("system", "developer"), content: textOr(textBlock) })),
    user: shape({ role: "user", content: textOr(userBlock) }, maybe({ name: "u" })),
    answer: oneof(
      shape(
        {
          role: "assistant",
          content: textOr(oneof(textBlock, shape({ type: "refusal", refusal: text }))),
        },
        extras,
      ),
      shape({ role: "assistant", content: null, refusal: text }),
      shape({ role: "assistant", content: "", tool_calls: constantFrom([], null) }),
    ),
    round: (calls) =>
      join(
        one(
          tuple(
            shape({ role: "assistant", tool_calls: tuple(...calls.map(call)) }, extras),
            maybe({ content: null }, { content: "" }, { content: "so" }),
          ).map(([a, b]) => ({ ...a, ...b })),
        ),
        tuple(...calls.map(result).reverse()),
      ),
    other: oneof(
      one(shape({ role: "system", content: text })),
      tuple(
        shape({
          role: "assistant",
          content: null,
          function_call: { name: "old", arguments: "{}" },
        }),
        shape({ role: "function", name: "old", content: oneof(text, constant(null)) }),
      ),
    ),
  });
}

function responsesConversation() {
  const inputText = shape({ type: "input_text", text });
  const block = oneof(
    inputText,
    shape(
      { type: "input_image", detail: "auto" },
      constantFrom({ image_url: PNG_URL }, { image_url: null, file_id: "f" }),
    ),
    shape(
      { type: "input_file" },
      constantFrom({ file_data: PDF_URL, filename: "a.pdf" }, { file_url: LINK }),
    ),
    shape({ type: "hologram" }),
  );
  const reasoning = shape(
    { type: "reasoning", id: "rs_1", summary: any(shape({ type: "summary_text", text })) },
    maybe(
      { encrypted_content: "e" },
      { encrypted_content: null },
      { content: [{ type: "reasoning_text", text: "hm" }] },
    ),
  );
  const answer = oneof(
    shape({ role: "assistant", content: text }, maybe({ phase: "commentary" })),
    shape({
      type: "message",
      role: "assistant",
      id: "msg_1",
      status: "completed",
      content: some(
        oneof(
          shape({ type: "output_text", text, annotations: [] }),
          shape({ type: "refusal", refusal: text }),
        ),
      ),
    }),
  );
  const exchange = ({ id: call_id, name }) => {
    const both = (type, call, output) =>
      tuple(
        shape({ type, call_id, ...call }, maybe({ id: "fc_1" })),
        shape({ type: `${type}_output`, call_id, ...output }),
      );
    const run = shape({
      stdout: text,
      stderr: "",
      outcome: constantFrom({ type: "timeout" }, { type: "exit", exit_code: 0 }),
    });
    return oneof(
      both("function_call", { name, arguments: '{"a": 1}' }, { output: textOr(block) }),
      both("custom_tool_call", { name, input: text }, { output: textOr(block) }),
      both("shell_call", { action: { commands: ["ls"] } }, { output: some(run) }),
      both(
        "local_shell_call",
        { action: { type: "exec", command: ["ls"], env: {} } },
        { output: text },
      ),
      both(
        "apply_patch_call",
        { operation: { type: "delete_file", path: "a" } },
        { status: constantFrom("failed", "completed"), output: oneof(text, constant(null)) },
      ),
      both(
        "computer_call",
        { actions: [{ type: "wait" }] },
        { output: { type: "computer_screenshot", image_url: PNG_URL } },
      ),
    );
  };
  const mcp = { name: "ask", arguments: "{}", server_label: "s" };
  return conversation({
    system: any(shape({ role: constantFrom("system", "developer"), content: textOr(inputText) })),
    user: shape({ role: "user", content: textOr(block) }, maybe({ type: "message" })),
    answer,
    round: (calls) =>
      join(
        any(reasoning),
        any(answer),
        tuple(...calls.map(exchange)).map((all) => [
          ...all.map(([c]) => c),
          ...all.map(([, r]) => r),
        ]),
      ),
    other: oneof(
      tuple(reasoning, shape({ type: "web_search_call", id: "ws_1", status: "completed" }), answer),
      tuple(
        shape({ type: "mcp_approval_request", id: "ap_1", ...mcp }),
        shape({ type: "mcp_approval_response", approval_request_id: "ap_1", approve: true }),
        shape(
          { type: "mcp_call", id: "m_1", approval_request_id: "ap_1", ...mcp },
          maybe({ output: "ok" }, { output: null, error: "no" }),
        ),
      ),
    ),
  });
}

function anthropicConversation() {
  const textBlock = shape(
    { type: "text", text },
    maybe({ citations: null }, { cache_control: null }),
  );
  const block = oneof(
    textBlock,
    shape({
      type: "image",
      source: constantFrom(
        { type: "base64", media_type: "image/png", data: PNG },
        { type: "url", url: LINK },
        { type: "file", file_id: "f" },
      ),
    }),
    shape({
      type: "document",
      source: constantFrom(
        { type: "base64", media_type: "application/pdf", data: "JVBE" },
        { type: "text", media_type: "text/plain", data: "doc" },
        { type: "content", content: "c" },
      ),
    }),
    shape({
      type: "search_result",
      source: "s",
      title: "t",
      content: [{ type: "text", text: "hit" }],
    }),
  );
  const thinking = oneof(
    shape({ type: "thinking", thinking: oneof(text, constant("")), signature: "sig" }),
    shape({ type: "redacted_thinking", data: "secret" }),
  );
  const call = ({ id, name }) => shape({ type: "tool_use", id, name, input: args });
  const result = ({ id }) =>
    oneof(
      shape(
        { type: "tool_result", tool_use_id: id, content: textOr(block) },
        maybe({ is_error: false }, { status: "completed" }),
      ),
      shape(
        { type: "tool_result", tool_use_id: id, content: text },
        constantFrom({ is_error: true }, { status: "failed" }),
      ),
      shape({ type: "tool_result", tool_use_id: id }, maybe({ content: [] }, { content: "" })),
    );
  // A turn is one message or, as some agents record it, one message for each block.
  const turn = (role, blocks) =>
    tuple(blocks, fc.boolean()).map(([all, split]) =>
      (split ? all.map((b) => [b]) : [all]).map((content) => ({ role, content })),
    );
  const search = tuple(
    shape({ type: "server_tool_use", id: "srv_1", name: "web_search", input: args }),
    shape({ type: "web_search_tool_result", tool_use_id: "srv_1", content: [] }),
  );
  return conversation({
    user: shape({ role: "user", content: textOr(block) }),
    answer: shape({
      role: "assistant",
      content: oneof(text, join(any(thinking), some(textBlock))),
    }),
    round: (calls) =>
      join(
        turn(
          "assistant",
          join(any(thinking), any(textBlock), tuple(...calls.map(call)), any(textBlock)),
        ),
        turn("user", join(tuple(...calls.map(result)), any(textBlock))),
      ),
    other: turn("assistant", join(search, some(textBlock))),
    uniqueIds: true,
  });
}

function geminiConversation() {
  const signed = maybe({ thoughtSignature: "sig" });
  const inline = shape({ inlineData: shape({ mimeType: "image/png", data: PNG }) });
  const part = oneof(
    shape({ text }),
    inline,
    shape({ inline_data: { mime_type: "audio/ogg", data: "T2dn" }, text: null }),
    shape({ fileData: shape({ fileUri: "gs://b/o" }, maybe({ mimeType: "video/mp4" })) }),
  );
  const said = oneof(
    shape({ text }, signed),
    shape({ text, thought: true }, signed),
    shape({ executableCode: { code: "1" } }),
  );
  const response = oneof(
    args,
    shape({ output: text }),
    shape({ error: oneof(text, constant({ code: 5 })) }),
  );
  return conversation({
    user: shape({ parts: some(part) }, maybe({ role: "user" }, { role: "user" })),
    answer: shape({ role: "model", parts: some(said) }),
    round: (calls) =>
      tuple(fc.boolean(), fc.boolean(), fc.boolean()).chain(([callIds, resultIds, snake]) => {
        const call = ({ id, name }) =>
          shape(
            {
              [snake ? "function_call" : "functionCall"]: shape(
                { name, ...(callIds && { id }) },
                maybe({ args: {} }, { args: { a: 1 } }),
              ),
            },
            signed,
          );
        const result = ({ id, name }) =>
          shape({
            [snake ? "function_response" : "functionResponse"]: oneof(
              shape({ name, response, ...(resultIds && { id }) }),
              shape({ name, response, ...(resultIds && { id }), parts: any(inline) }),
            ),
          });
        return tuple(
          shape({ role: "model", parts: join(any(said), tuple(...calls.map(call))) }),
          shape({ role: "user", parts: join(tuple(...calls.map(result)), any(part)) }),
        );
      }),
  });
}

/** Gemini takes a call turn only after a user turn. */
function withUserBeforeCalls(contents) {
  return contents.flatMap((content, at) =>
    contents[at - 1]?.role === "model" &&
    content.parts.some((p) => p.functionCall ?? p.function_call)
      ? [{ role: "user", parts: [{ text: "go on" }] }, content]
      : [content],
  );
}

function aiSdkConversation() {
  const options = maybe(
    { providerOptions: undefined },
    { providerOptions: { anthropic: { cacheControl: { type: "ephemeral" } } } },
  );
  const textPart = shape({ type: "text", text }, options);
  const bytes = [137, 80, 78, 71, 13, 10];
  const source = constantFrom(
    PNG,
    PNG_URL,
    LINK,
    new URL(LINK),
    Uint8Array.from(bytes),
    Buffer.from(bytes),
    Uint8Array.from(bytes).buffer,
    { openai: "file_1" },
  );
  const tagged = constantFrom(
    { type: "data", data: PNG },
    { type: "url", url: new URL(LINK) },
    { type: "text", text: "doc" },
    { type: "reference", reference: { openai: "f" } },
  );
  const part = oneof(
    textPart,
    shape({ type: "image", image: source }, maybe({ mediaType: "image/png" })),
    shape(
      {
        type: "file",
        data: oneof(source, tagged),
        mediaType: constantFrom("image", "application/pdf"),
      },
      maybe({ filename: "a" }),
    ),
  );
  const reasoning = shape(
    { type: "reasoning", text },
    maybe(
      ...[
        { anthropic: { signature: "s" } },
        { anthropic: { redactedData: "r" } },
        { openai: { itemId: "rs", reasoningEncryptedContent: "e" } },
      ].map((providerOptions) => ({ providerOptions })),
    ),
  );
  const output = oneof(
    shape({ type: constantFrom("text", "error-text"), value: oneof(text, constant("")) }),
    shape({
      type: constantFrom("json", "error-json"),
      value: oneof(args, text, constantFrom(null, 0, [1])),
    }),
    shape({ type: "execution-denied" }, maybe({ reason: "no" }, { reason: "" })),
    shape({
      type: "content",
      value: any(
        oneof(
          textPart,
          shape({ type: "image-data", data: PNG, mediaType: "image/png" }),
          shape({ type: "file", data: tagged, mediaType: "image/png" }),
          shape({ type: "file-id", fileId: "f" }),
          shape({ type: "custom" }),
        ),
      ),
    }),
  );
  const call = ({ id, name }) =>
    shape(
      {
        type: "tool-call",
        toolCallId: id,
        toolName: name,
        input: oneof(args, constantFrom("free", "{}", null, [1], undefined)),
      },
      maybe({ providerExecuted: undefined }, { providerExecuted: false }),
    );
  const result = ({ id, name }) =>
    shape({ type: "tool-result", toolCallId: id, toolName: name, output }, options);
  const search = { toolCallId: "srv", toolName: "search" };
  return conversation({
    system: any(shape({ role: "system", content: text }, options)),
    user: shape({ role: "user", content: textOr(part) }, options),
    answer: shape({
      role: "assistant",
      content: oneof(text, join(any(reasoning), some(textPart))),
    }),
    round: (calls) =>
      fc.boolean().chain((asks) => {
        const request = {
          type: "tool-approval-request",
          approvalId: "ap",
          toolCallId: calls[0].id,
        };
        const approval = {
          role: "tool",
          content: [{ type: "tool-approval-response", approvalId: "ap", approved: true }],
        };
        return join(
          one(
            shape({
              role: "assistant",
              content: join(
                any(reasoning),
                tuple(...calls.map(call)),
                constant(asks ? [request] : []),
              ),
            }),
          ),
          constant(asks ? [approval] : []),
          one(shape({ role: "tool", content: tuple(...calls.map(result)) })),
        );
      }),
    other: one(
      shape({
        role: "assistant",
        content: [
          { type: "tool-call", ...search, input: {}, providerExecuted: true },
          { type: "tool-result", ...search, output: { type: "json", value: [] } },
          { type: "custom", kind: "a.b" },
        ],
      }),
    ),
  });
}

const PNG_BYTES = Uint8Array.from(atob(PNG), (character) => character.charCodeAt(0));

function bedrockConversation() {
  const textBlock = shape({ text });
  const source = constantFrom(
    { bytes: PNG_BYTES },
    { bytes: PNG },
    { s3Location: { uri: "s3://b/k" } },
  );
  const block = oneof(
    textBlock,
    shape({ image: shape({ format: "png", source }) }),
    shape({ document: shape({ format: constantFrom("pdf", "xlsx"), name: "a", source }) }),
    shape({ document: { name: "a", source: { text: "doc" } } }),
    shape({ searchResult: { source: "s", title: "t", content: [{ text: "hit" }] } }),
  );
  const reasoning = oneof(
    shape({
      reasoningContent: shape({ text }, maybe({ signature: "sig" })).map((reasoningText) => ({
        reasoningText,
      })),
    }),
    shape({
      reasoningContent: constantFrom({ redactedContent: PNG_BYTES }, { redactedContent: PNG }),
    }),
  );
  const cachePoint = constantFrom([], [{ cachePoint: { type: "default" } }]);
  const call = ({ id, name }) => shape({ toolUse: shape({ toolUseId: id, name, input: args }) });
  const result = ({ id }) =>
    shape({
      toolResult: shape(
        {
          toolUseId: id,
          content: any(
            oneof(
              block,
              args.map((json) => ({ json })),
            ),
          ),
        },
        maybe({ status: "success" }, { status: "error" }),
      ),
    });
  const search = [
    { toolUse: { toolUseId: "srv", name: "nova_grounding", input: {}, type: "server_tool_use" } },
    { toolResult: { toolUseId: "srv", content: [{ text: "hit" }], type: "grounding" } },
  ];
  const turn = (role, ...blocks) => shape({ role, content: join(...blocks) });
  return conversation({
    user: turn("user", some(block), cachePoint),
    answer: turn("assistant", any(reasoning), some(textBlock)),
    round: (calls) =>
      tuple(
        turn("assistant", any(reasoning), any(textBlock), tuple(...calls.map(call))),
        turn("user", tuple(...calls.map(result)), any(textBlock), cachePoint),
      ),
    other: one(turn("assistant", constant(search), some(textBlock))),
    uniqueIds: true,
  });
}

function ollamaConversation() {
  const images = maybe(
    { images: [PNG] },
    { images: [PNG_BYTES] },
    { images: [] },
    { images: null },
  );
  const thinking = maybe({ thinking: "hm" }, { thinking: "" });
  // Older servers give a call no id, and older clients name no tool in its result.
  const round = (calls) =>
    constantFrom("id", "name", "order").chain((by) => {
      const call = ({ id, name }) =>
        shape({ ...(by === "id" && { id }), function: shape({ name, arguments: args }) });
      const result = ({ id, name }) => {
        const named = { id: { tool_call_id: id }, name: { tool_name: name } }[by];
        return shape({ role: "tool", content: oneof(text, constant("")), ...named }, images);
      };
      const reply = shape(
        { role: "assistant", tool_calls: tuple(...calls.map(call)) },
        maybe({ content: "" }, { content: "t", thinking: "hm" }),
      );
      return tuple(reply, ...calls.map(result));
    });
  return conversation({
    system: any(shape({ role: "system", content: text })),
    user: shape({ role: "user", content: text }, images),
    answer: shape({ role: "assistant", content: text }, thinking),
    round,
  });
}

export const APIS = [
  { format: openaiChat, conversations: chatConversation() },
  { format: openaiResponses, conversations: responsesConversation() },
  { format: anthropic, conversations: anthropicConversation() },
  { format: gemini, conversations: geminiConversation().map(withUserBeforeCalls) },
  { format: aiSdk, conversations: aiSdkConversation() },
  { format: bedrock, conversations: bedrockConversation() },
  { format: ollama, conversations: ollamaConversation() },
].map((api) => ({ ...api, name: api.format.name }));

/** Freezes plain data, so that any change to it throws. */
export function frozen(value) {
  const isPlain = Array.isArray(value) || value?.constructor === Object;
  if (isPlain) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}
