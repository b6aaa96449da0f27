import fc from "fast-check";
import { expect, test } from "vitest";
import { classifyError } from "./classify.js";

// Our own sentences and figures, in the patterns that servers use. Model-labelled.
const OVERFLOWS: [string, number?, number?][] = [
  ["Your prompt has 7001 tokens; the model accepts 4096.", 4096, 7001],
  ["Cannot process 7000 tokens: limit is 4096 tokens", 4096, 7000],
  ["The estimated token count 70000 is above the maximum of 65536", 65536, 70000],
  ["input (70000 tokens) + max_output (2000) is over the 65536 token window", 65536, 72000],
  ["max length exceeded, max length:4096", 4096],
  ["Text is too long for this model"],
  ["长度超限"],
  ["请求的 token 数量超过模型限制"],
  // These count bytes or characters, so they give no limit in tokens.
  ["total message size 5000000 exceeds limit 4194304"],
  ["too many total text bytes: 9500000 > 9000000"],
  ["#/prompt: expected maxLength: 20000, actual: 20500"],
  [
    "The decoder prompt (length 21000) is longer than the maximum model length of 16384",
    16384,
    21000,
  ],
  [
    "The input (61000 tokens) is longer than the model\\'s context length (40960 tokens).",
    40960,
    61000,
  ],
  ["Input length (265000) exceeds model's maximum context length (262144).", 262144, 265000],
  [
    "Input length 131300 exceeds the maximum allowed input length of 131040 tokens.",
    131040,
    131300,
  ],
  [
    "Input length (9000 tokens) exceeds the maximum allowed length (8186 tokens). Use a shorter input.",
    8186,
    9000,
  ],
  [
    "Prompt has 5,900,000 tokens, but the configured context size is 256,000 tokens",
    256000,
    5900000,
  ],
  ["Requested tokens (9000) exceed context window of 8192", 8192, 9000],
  [
    "Requested token count exceeds the model's maximum context length of 131072 tokens. You requested a total of 140000 tokens: 108000 tokens from the input messages and 32000 tokens for the completion.",
    131072,
    140000,
  ],
  [
    "'max_tokens' or 'max_completion_tokens' is too large: 32000. This model's maximum context length is 40960 tokens and your request has 10000 input tokens (32000 > 40960 - 10000).",
    40960,
    42000,
  ],
  [
    "This model's maximum context length is 8192 tokens. However, your request has 9100 input tokens.",
    8192,
    9100,
  ],
  [
    "This model's maximum context length is 8192 tokens. However, you requested 1000 output tokens and your prompt contains at least 7193 input tokens, for a total of at least 8193 tokens. (parameter=input_tokens, value=7193)",
    8192,
    8193,
  ],
  [
    "You passed 7193 input tokens and requested 1000 output tokens. However, the model's context length is only 8192 tokens, resulting in a maximum input length of 7192 tokens.",
    8192,
    8193,
  ],
  [
    "This model's maximum context length is 4097 tokens, however you requested 5360 tokens (5104 in your prompt; 256 for the completion).",
    4097,
    5360,
  ],
  ["max_tokens must be at least 1, got -186."],
  [
    "Please reduce the length of the messages or completion. Current length is 9500 while limit is 8192",
    8192,
    9500,
  ],
  ["The prompt is too long: 140000, model maximum context length: 131071", 131071, 140000],
  [
    "Unable to submit request because the input token count is 40000 but model only supports up to 32768. Reduce the input token count and try again.",
    32768,
    40000,
  ],
  ["Input validation error: `inputs` must have less than 4096 tokens. Given: 5000", 4096, 5000],
  [
    "too many tokens: size limit exceeded by 11000 tokens. Try using shorter or fewer inputs. The limit for this model is 128000 tokens.",
    128000,
  ],
  ["Too many input tokens. Max input tokens: 8192, request input token count: 9300", 8192, 9300],
  [
    "The estimated number of input and maximum output tokens (33000) exceeded this model context window limit (32768).",
    32768,
    33000,
  ],
  ["Request body too large for gpt-4o model. Max size: 8000 tokens.", 8000],
  ["Prompt length (9000) exceeds maximum input length (8192).", 8192, 9000],
  [
    "The sum of prompt length (9000.0), query length (0) should not exceed max_num_tokens (8192)",
    8192,
    9000,
  ],
  ["input_ids size (3200) + current sequence length (0) exceeds max length (2048)", 2048, 3200],
  [
    "Token indices sequence length is longer than the specified maximum sequence length for this model (18000 &gt; 16384).",
    16384,
    18000,
  ],
  [
    "The number of tokens to keep from the initial prompt is greater than the context length (n_keep: 9000 >= n_ctx: 4096).",
    4096,
    9000,
  ],
  [
    "Reached context length of 4096 tokens with model (arch: llama) that does not support mid-generation context overflow.",
    4096,
  ],
  [
    "Prompt contains 40000 tokens and 0 draft tokens, too large for model with 32768 maximum context length",
    32768,
    40000,
  ],
  [
    "the number of input tokens 9000 cannot exceed the total tokens limit 8192 for this model",
    8192,
    9000,
  ],
  ["Messages have 9000 tokens, which exceeds the max limit of 8192 tokens.", 8192, 9000],
  ["length of prompt_tokens (40000) must be less than max_seq_len (32768).", 32768, 40000],
  [
    "litellm.ContextWindowExceededError: Context Window exceeded for given call. Model=gpt-4-0613, Max Input Tokens=8192, Got=9000",
    8192,
    9000,
  ],
  [
    "prompt is too long: 1050000 tokens > 1000000 maximum (request id: 20260101123456789)",
    1000000,
    1050000,
  ],
  ["Total tokens of image and text exceed max message tokens."],
  ["tokens in request more than max tokens allowed"],
  ["the input length exceeds the context length"],
  ["Context size has been exceeded."],
  ["Your conversation is too long. Start a new one."],
  ["The context window is full."],
  ["model_context_window_exceeded"],
  ["Input token limit exceeded"],
  ["Request payload size exceeds the limit: 20971520 bytes."],
  [
    "<html><head><title>413 Request Entity Too Large</title></head><body>nginx/1.25.3</body></html>",
  ],
  ["Model context window is 128k tokens, you requested 256k tokens", 128000, 256000],
  ["Context window exceeded: requested 12000 tokens", undefined, 12000],
  ["This model's maximum context length is 40960 tokens", 40960],
  [
    "The engine prompt length 9000 exceeds the max_model_len 8192. Please reduce prompt.",
    8192,
    9000,
  ],
  ["Requested input length 9000 exceeds maximum input length 8191", 8191, 9000],
  ["The request is too large for the model's configured input limit"],
  ["Number of input tokens exceeds maximum length. Please update the input to try again."],
  ["Prompt too long: 40000 tokens exceeds max context window of 32768 tokens", 32768, 40000],
  ["max tokens of 8192 exceeded", 8192],
  ["prompt token count (9000) cannot exceed 8192", 8192, 9000],
  [
    "The total number of tokens (prompt 7000 + max_tokens 2000) is over the limit of 8192",
    8192,
    9000,
  ],
  ["Request is 9000 tokens; this deployment accepts at most 8192.", 8192, 9000],
  [
    "The message you submitted was too long, please reload the conversation and submit something shorter.",
  ],
  ["Conversation history too long: 9000 tokens (max 8192)", 8192, 9000],
  ["超过最大长度"],
  ["Requested tokens(1700) exceed context window of 512", 512, 1700],
  ["Prompt is too long, max tokens supported is 226 or less, got 303", 226, 303],
  ["User input + max tokens requested exceeds model context window"],
  ["Query or prefix prompt is too long, you can reduce the prefix prompt, or shrink the max token"],
  ["The input token count exceeds the maximum number of tokens allowed 131072.", 131072],
  ["Your request has 9000 tokens, over this model's 8192 token limit", 8192, 9000],
  ["Messages are too large for this model (about 9000 tokens; the maximum is 8192).", 8192, 9000],
  ["The context length (9000) exceeds the model's limit (8192)", 8192, 9000],
  ["input length (7000) + max_tokens (2000) must not exceed 8192", 8192, 9000],
  ["Input is too large to process. increase the physical batch size"],
  ["Exceeded limit on max bytes to request body : 6291456"],
  ["The request has too many messages and tokens for the selected model"],
  ["Prompt 超长"],
  ["输入的上下文长度超出限制"],
];

test.each(OVERFLOWS)("an overflow: %s", (message, limit, requested) => {
  const expected = { kind: "context_overflow", limit, requested };
  const body = { error: { message, type: "invalid_request_error" } };
  const relayed = {
    error: {
      message: "Provider returned error",
      code: 400,
      metadata: { raw: JSON.stringify(body) },
    },
  };
  expect(classifyError({ status: 400, body: message })).toEqual(expected);
  expect(classifyError({ status: 500, body })).toEqual(expected);
  expect(classifyError({ body: JSON.stringify(relayed) })).toEqual(expected);
  expect(classifyError(new Error(`400 ${JSON.stringify(body)}`))).toEqual(expected);
});

test.each([
  ["rate_limit", null, "Too many tokens per day, please wait before trying again."],
  ["rate_limit", 429, "Tokens per minute limit exceeded - too many tokens processed."],
  ["rate_limit", 400, "This request exceeds the limit of 30000 tokens per minute"],
  ["rate_limit", 429, "Token limit exceeded"],
  [
    "rate_limit",
    429,
    "Quota exceeded for aiplatform.googleapis.com/generate_content_input_tokens_per_minute_per_base_model",
  ],
  [
    "rate_limit",
    429,
    '{"error":{"message":"You exceeded your current quota, please check your plan and billing details.","status":"RESOURCE_EXHAUSTED"}}',
  ],
  ["rate_limit", 429, "Extra usage is required for long context requests."],
  ["rate_limit", null, "Request rate increased too quickly"],
  ["rate_limit", null, "Too many tokens, try again in 20 seconds"],
  ["quota", null, '{"error":{"code":"usage_not_included"}}'],
  ["overloaded", null, '{"error":{"code":"slow_down"}}'],
  ["rate_limit", null, '{"exception":{"type":"throttlingException"}}'],
  ["invalid_request", 400, ""],
  ["invalid_request", 400, "Tool name 'read' in the request is too long"],
  [
    "invalid_request",
    400,
    "Invalid 'prompt_cache_key': string too long. Expected a string with maximum length 64.",
  ],
  ["invalid_request", 400, "messages.0.content.1.tool_use.name: length must be less than 64"],
  [
    "server",
    500,
    "CUDA out of memory while allocating the context window of 131072 tokens: more than is free",
  ],
  ["invalid_request", 400, "An image in the conversation exceeds the dimension limit (2000px)"],
  [
    "invalid_request",
    400,
    "The model reached the available output limit before completing the prompt. Shorten it.",
  ],
  ["invalid_request", 400, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]"],
  [
    "invalid_request",
    400,
    "Requested 70000 output tokens, but this model allows at most 64000 for your request",
  ],
  ["invalid_request", 400, "temperature exceeds the maximum of 2 in your request"],
  [
    "invalid_request",
    400,
    "The input schema has too many optional parameters (40); the limit is 24",
  ],
  ["invalid_request", 413, "Image size exceeds the limit of 5 MB"],
  ["rate_limit", 429, "Your prompt exceeds the free tier's 250000 input tokens/min"],
  ["quota", 402, "Prompt tokens limit exceeded: 30000 > 12000. To increase, add more credits"],
  [
    "quota",
    null,
    "This request requires more credits, or fewer max_tokens. You requested up to 32000 tokens, but can only afford 900.",
  ],
  ["quota", 400, "Your credit balance is too low to access the API."],
  ["quota", 429, "You exceeded your current quota, please check your plan and billing details."],
  ["quota", 403, "Your request exceeds the monthly token limit of 1000000 tokens"],
  [
    "invalid_request",
    400,
    "max_tokens is too large: 8192. This model supports at most 4096 completion tokens, whereas you provided 8192.",
  ],
  [
    "invalid_request",
    400,
    "`max_tokens` must be less than or equal to `8192`, the maximum value for `max_tokens` is less than the `context_window` for this model",
  ],
  [
    "invalid_request",
    400,
    "max_tokens=50000 cannot be greater than max_model_len=32768. Please request fewer output tokens.",
  ],
  [
    "invalid_request",
    400,
    "too many tokens: max tokens must be less than or equal to 4096, the maximum output for this model - received 8192.",
  ],
  [
    "invalid_request",
    400,
    "Unable to submit request because it has a maxOutputTokens value of 100000 but the supported range is from 1 to 8193.",
  ],
  ["invalid_request", 400, "`max_tokens` must be greater than `thinking.budget_tokens`."],
  ["invalid_request", 400, "Token limit reached"],
  [
    "invalid_request",
    400,
    "Could not finish the message because max_tokens or model output limit was reached.",
  ],
  [
    "invalid_request",
    400,
    "Invalid 'tools': array too long. Expected an array with maximum length 128, but got an array with length 200.",
  ],
  [
    "invalid_request",
    400,
    "Invalid 'messages[3].tool_calls[0].id': string too long. Expected a string with maximum length 40.",
  ],
  [
    "invalid_request",
    400,
    "Invalid 'messages': empty array. Expected an array with minimum length 1, but got an empty array.",
  ],
  [
    "invalid_request",
    400,
    "messages.5.content.1.image.source.base64.data: At least one of the image dimensions exceed max allowed size: 8000 pixels",
  ],
  ["invalid_request", 400, "A maximum of 4 blocks with cache_control may be provided. Found 5."],
  ["invalid_request", 400, "The long context beta is not yet available for this subscription."],
  [
    "invalid_request",
    400,
    "Cached content is too small. total_token_count=900, min_total_token_count=4096",
  ],
  ["invalid_request", 400, "Model context window too small (4096 tokens). Minimum is 16000."],
  [
    "invalid_request",
    400,
    '{"error":{"message":"Failed to call a function.","failed_generation":"prompt is too long"}}',
  ],
  ["invalid_request", 404, "The model `gpt-9` does not exist"],
  ["auth", 400, "API key not valid. Please pass a valid API key."],
  ["auth", 401, "The token in your request is too long"],
  ["content_filter", 400, "Input data may contain inappropriate content."],
  ["timeout", null, 'Post "http://127.0.0.1:11434/api/chat": context deadline exceeded'],
  ["server", 500, "context deadline exceeded (Client.Timeout exceeded while awaiting headers)"],
  ["server", 500, "model requires more system memory (12.0 GiB) than is available (8.0 GiB)"],
  ["server", 502, "<html><title>502 Bad Gateway</title></html>"],
  ["overloaded", 503, "The request took too long"],
  ["overloaded", 503, "The request queue length exceeds the maximum of 500"],
  ["invalid_request", 414, "Request-URI Too Long"],
  ["invalid_request", 400, "Input has token id 90000, greater than the vocabulary of 32000"],
  ["invalid_request", 400, "logit_bias has more than 300 tokens in the request"],
  ["invalid_request", 400, "You have used 120000 tokens, and your limit is 100000"],
  ["quota", 403, "Key limit exceeded"],
  ["invalid_request", 400, "n_predict 9000 exceeds the limit of 4096 tokens"],
  ["overloaded", 529, ""],
  ["overloaded", 429, "The engine is currently overloaded, please try again later"],
  ["context_overflow", 413, ""],
  ["unknown", null, "something else"],
])("%s: %s %s", (kind, status, body) => {
  expect(classifyError({ status, body })).toEqual({ kind });
});

test("it takes anything, and never throws", () => {
  const cycle = new Error("x");
  cycle.cause = cycle;
  expect(classifyError(cycle)).toEqual({ kind: "unknown" });
  fc.assert(fc.property(fc.anything(), (body) => typeof classifyError({ body }).kind === "string"));
});

test("an AWS SDK error is read by its name and status", () => {
  const error = (name, message) =>
    Object.assign(new Error(message), { name, $metadata: { httpStatusCode: 400 } });
  expect(classifyError(error("ThrottlingException", "Too many tokens")).kind).toBe("rate_limit");
  expect(classifyError(error("ValidationException", "Too many tokens")).kind).toBe(
    "context_overflow",
  );
});

test.each([
  "The number of images in the request exceeds the limit of 200",
  "At least one of the image dimensions exceed max allowed size for many-image requests: 2000 pixels",
  "too many images and documents: 120 + 0 > 100",
  "Too much media: 0 document pages + 107 images > 100",
  "request contains 520 images, exceeding the maximum of 500 allowed per request",
  "At most 5 image(s) may be provided in one request.",
  "A maximum of 100 PDF pages may be provided.",
])("%j is an overflow, and its figures are no token counts", (body) => {
  expect(classifyError({ status: 400, body })).toEqual({ kind: "context_overflow" });
});

test("a model that takes no images has not overflowed", () => {
  const body = "At most 0 image(s) may be provided in one request.";
  expect(classifyError({ status: 400, body }).kind).toBe("invalid_request");
});
