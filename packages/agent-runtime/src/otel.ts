// Names follow OpenTelemetry's conventions for generative AI, as of version 1.41.
import {
  context,
  SpanKind,
  SpanStatusCode,
  trace,
  type Attributes,
  type Context,
  type Tracer,
} from "@opentelemetry/api";
import type { Message, Part } from "@windrow/messages";
import { describeFailure } from "./errors.js";
import type { Operations, Trace } from "./trace.js";

export interface TracingOptions {
  /** Default: the global provider's tracer for `@windrow/agent-runtime`. */
  tracer?: Tracer | undefined;
  /** The agent's name in the span of a run. */
  name?: string | undefined;
  /** Puts messages, tools' inputs and results, and errors' messages in the spans. Default: false. */
  captureContent?: boolean | undefined;
}

/** What is recorded at one end of a span. `content` is built only where it is asked for. */
interface Facts {
  attributes: Attributes;
  content?: () => Attributes;
}

type Descriptions = {
  [Type in keyof Operations]: {
    operation: string;
    start: (
      given: Operations[Type]["given"],
      agent?: string,
    ) => Facts & { subject?: string | undefined };
    end: (gives: Operations[Type]["gives"]) => Facts;
  };
};

const SPANS: Descriptions = {
  run: {
    operation: "invoke_agent",
    start: ({ model, fork }, agent) => ({
      subject: fork ?? agent,
      attributes: { ...modelAttributes(model), "gen_ai.agent.name": fork ?? agent },
    }),
    end: ({ reason, failure }) => ({
      attributes: { "windrow.run.reason": reason, "error.type": failure?.kind ?? failure?.code },
    }),
  },
  model: {
    operation: "chat",
    start: ({ model, request }) => ({
      subject: model.id,
      attributes: {
        ...modelAttributes(model),
        "gen_ai.request.max_tokens": request.maxOutputTokens,
        "gen_ai.output.type": "output" in request && request.output ? "json" : undefined,
      },
      content: () => ({
        "gen_ai.system_instructions":
          request.system && JSON.stringify([{ type: "text", content: request.system }]),
        "gen_ai.input.messages": JSON.stringify(request.messages.map(toConvention)),
      }),
    }),
    end: ({ message, stopReason, usage }) => ({
      attributes: {
        "gen_ai.response.finish_reasons": [stopReason],
        "gen_ai.usage.input_tokens": usage?.inputTokens,
        "gen_ai.usage.output_tokens": usage?.outputTokens,
        "gen_ai.usage.cache_read.input_tokens": usage?.cacheReadTokens,
        "gen_ai.usage.cache_creation.input_tokens": usage?.cacheWriteTokens,
      },
      content: () => ({
        "gen_ai.output.messages": JSON.stringify([
          { ...toConvention(message), finish_reason: stopReason },
        ]),
      }),
    }),
  },
  tool: {
    operation: "execute_tool",
    start: ({ call: { id, name, input } }) => ({
      subject: name,
      attributes: {
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.id": id,
        "gen_ai.tool.type": "function",
      },
      content: () => ({ "gen_ai.tool.call.arguments": input }),
    }),
    end: (answer) =>
      answer && "output" in answer
        ? {
            attributes: { "error.type": answer.isError ? "tool_error" : undefined },
            content: () => ({ "gen_ai.tool.call.result": answer.output }),
          }
        : { attributes: { "windrow.tool.awaiting_approval": !!answer } },
  },
  compaction: {
    operation: "compact",
    start: () => ({ attributes: {} }),
    end: ({ receipt }) => ({
      attributes: {
        "windrow.compaction.tokens_before": receipt.tokensBefore,
        "windrow.compaction.tokens_after": receipt.tokensAfter,
        "windrow.compaction.summary": receipt.summary.status,
      },
    }),
  },
};

/** For the `trace` option of `createAgent`: a span for each run, model call, tool call and compaction. */
export function openTelemetry(options: TracingOptions = {}): Trace {
  const { tracer = trace.getTracer("@windrow/agent-runtime"), captureContent = false } = options;
  const recorded = ({ attributes, content }: Facts): Attributes =>
    captureContent ? { ...attributes, ...content?.() } : attributes;

  // The parent is handed down, so that spans nest even where no context manager is registered.
  function under(parent?: Context): Trace {
    return (type, given, work) => {
      const { operation, start, end } = SPANS[type];
      const facts = start(given, options.name);
      const attributes = {
        "gen_ai.operation.name": operation,
        "gen_ai.conversation.id": given.ref.conversationId,
        "windrow.tenant.id": given.ref.tenantId,
        ...recorded(facts),
      };
      const name = facts.subject ? `${operation} ${facts.subject}` : operation;
      const kind = type === "model" ? SpanKind.CLIENT : SpanKind.INTERNAL;
      const outer = parent ?? context.active();
      const span = tracer.startSpan(name, { kind, attributes }, outer);
      const inner = trace.setSpan(outer, span);
      return context.with(inner, async () => {
        try {
          const result = await work(under(inner));
          const ending = recorded(end(result));
          span.setAttributes(ending);
          if (ending["error.type"]) span.setStatus({ code: SpanStatusCode.ERROR });
          return result;
        } catch (error) {
          // A provider's message may quote the request.
          const { kind, code, message } = describeFailure(error);
          const isAbort = error instanceof Error && error.name === "AbortError";
          span.setAttribute("error.type", isAbort ? "aborted" : (kind ?? code));
          span.setStatus({ code: SpanStatusCode.ERROR, ...(captureContent && { message }) });
          throw error;
        } finally {
          span.end();
        }
      });
    };
  }
  return under();
}

function modelAttributes({ id, family }: Operations["run"]["given"]["model"]): Attributes {
  return { "gen_ai.request.model": id, "gen_ai.provider.name": family };
}

function toConvention({ role, parts }: Message): object {
  return { role, parts: parts.map(toConventionPart) };
}

function toConventionPart(part: Part): object {
  switch (part.type) {
    case "text":
    case "reasoning":
      return { type: part.type, content: part.text };
    case "tool-call":
      return { type: "tool_call", id: part.id, name: part.name, arguments: part.input };
    case "tool-result":
      return { type: "tool_call_response", id: part.id, response: part.output };
    default:
      return { type: part.type };
  }
}
