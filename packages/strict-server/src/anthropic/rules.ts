import type { IncomingHttpHeaders } from "node:http";
import type { Problem, RuleOptions } from "../types.js";
import { historyProblems } from "./history-rules.js";
import { at, isBefore, toTurns, type Block, type Body, type Turn } from "./request.js";

const MAX_CACHE_MARKS = 4;
const FIRST_VERSION_WITHOUT_SAMPLING = "2026-10-21";
export const BINDING_BETA = "thinking-binding-controls-2026-08-01";

export const hasBindingBeta = (headers: IncomingHttpHeaders): boolean =>
  String(headers["anthropic-beta"])
    .split(",")
    .map((beta) => beta.trim())
    .includes(BINDING_BETA);

const isResult = (block: Block): boolean => block.type === "tool_result";

function* pairing(turns: Turn[], { allowPendingCalls }: RuleOptions): Generator<Problem> {
  const used = new Set<string | undefined>();
  let waiting = new Map<string | undefined, string>();
  function* unanswered(): Generator<Problem> {
    for (const [id, path] of waiting)
      yield at(
        path,
        "missing-result",
        `\`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${id}. Each \`tool_use\` block must have a corresponding \`tool_result\` block in the next message.`,
      );
  }

  for (const [index, { role, blocks }] of turns.entries()) {
    const firstOther = blocks.findIndex((block) => !isResult(block));
    for (const [n, block] of blocks.entries()) {
      if (!isResult(block)) continue;
      if (role !== "user" || !waiting.delete(block.tool_use_id))
        yield at(
          block.path,
          "orphan-result",
          `unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${block.tool_use_id}. Each \`tool_result\` block must have a corresponding \`tool_use\` block in the previous message.`,
        );
      else if (firstOther >= 0 && n > firstOther)
        yield at(
          block.path,
          "result-order",
          "`tool_result` blocks must come before other content.",
        );
    }
    const moreMayCome = allowPendingCalls && index === turns.length - 1 && firstOther < 0;
    if (!moreMayCome) yield* unanswered();

    waiting = new Map();
    for (const { type, id, path } of blocks) {
      if (type !== "tool_use") continue;
      if (used.has(id)) yield at(path, "duplicate-call", "`tool_use` ids must be unique");
      if (!/^[\w-]+$/.test(id ?? ""))
        yield at(`${path}.id`, "call-id", "String should match pattern '^[a-zA-Z0-9_-]+$'");
      used.add(id);
      waiting.set(id, path);
    }
  }
  if (!allowPendingCalls) yield* unanswered();
}

function* emptiness({ system, messages }: Body): Generator<Problem> {
  const blank = ({ type, text }: Body["system"][number]): boolean =>
    type === "text" && !text?.trim();
  const message = "text content blocks must contain non-whitespace text";
  if (system.some(blank)) yield at("system", "blank-text", message);
  for (const [index, { role, content, output_config }] of messages.entries()) {
    const path = `messages.${index}`;
    if (!content.length && !(role === "system" && output_config))
      yield at(path, "empty-message", "all messages must have non-empty content");
    for (const [n, block] of content.entries())
      if (blank(block)) yield at(`${path}.content.${n}`, "blank-text", message);
  }
}

export function* sequenceProblems(
  body: Body,
  options: RuleOptions,
  turns = toTurns(body),
): Generator<Problem> {
  yield* pairing(turns, options);
  yield* emptiness(body);
  yield* historyProblems(
    turns,
    body.tools.map(({ name }) => name),
  );
  if (options.userFirst && turns[0]?.role !== "user")
    yield at("messages.0", "first-role", "A conversation must start with a user message.");
}

/** The rules for a request that is to be answered, which a stored transcript need not meet. */
export function* requestProblems(body: Body, headers: IncomingHttpHeaders): Generator<Problem> {
  const version = headers["anthropic-version"];
  if (!version) yield at("anthropic-version", "missing-field", "header is required");
  if (!body.max_tokens) yield at("max_tokens", "missing-field", "Field required");
  if (version && version >= FIRST_VERSION_WITHOUT_SAMPLING)
    for (const field of ["temperature", "top_p", "top_k"] as const)
      if (body[field] !== undefined)
        yield at(field, "sampling", `not supported with anthropic-version ${String(version)}`);

  const last = body.messages.at(-1);
  // A turn that the server paused, in its own tools or after a compaction, is sent back to go on.
  const isPaused = /^compaction$|._tool_(?:use|result)$/.test(last?.content.at(-1)?.type ?? "");
  if (last?.role === "assistant" && !isPaused && !isBefore(4.6, body.model))
    yield at(
      "messages",
      "last-role",
      "This model does not support assistant message prefill. The conversation must end with a user message.",
    );

  const blocks = body.messages.flatMap(({ content }) => content.flatMap((b) => [b, ...b.content]));
  const marks = [body, ...body.tools, ...body.system, ...blocks].filter(
    (part) => part.cache_control,
  );
  if (marks.length > MAX_CACHE_MARKS)
    yield at(
      "cache_control",
      "cache-marks",
      `A maximum of ${MAX_CACHE_MARKS} blocks with cache_control may be provided. Found ${marks.length}.`,
    );

  const { type, block_binding } = body.thinking ?? {};
  if (type === "adaptive" && isBefore(4.6, body.model))
    yield at("thinking.type", "thinking-type", "adaptive thinking is not supported on this model");
  if (block_binding && type !== "adaptive" && type !== "enabled")
    yield at(`thinking.${type}.block_binding`, "thinking-type", "Extra inputs are not permitted");
  if (block_binding && !hasBindingBeta(headers))
    yield at("thinking.block_binding", "missing-beta", "Extra inputs are not permitted");
}
