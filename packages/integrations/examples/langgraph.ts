import type { AIMessage, UsageMetadata } from "@langchain/core/messages";
import type { StructuredTool } from "@langchain/core/tools";
import { convertToOpenAITool } from "@langchain/core/utils/function_calling";
import { Annotation, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { createCompactor, type CompactorState } from "@windrow/compaction";
import { langchain } from "@windrow/integrations/langchain";
import { classifyError } from "@windrow/model-adapters";

const State = Annotation.Root({
  ...MessagesAnnotation.spec,
  compaction: Annotation<CompactorState | undefined>,
});

export function buildGraph(tools: StructuredTool[]) {
  const model = "gpt-6.2-sol";
  const llm = new ChatOpenAI({ model, useResponsesApi: true }).bindTools(tools);
  const options = { format: langchain, model, tools: tools.map((it) => convertToOpenAITool(it)) };

  async function callModel(state: typeof State.State): Promise<typeof State.Update> {
    const compactor = createCompactor({ ...options, maxTokens: 100_000, state: state.compaction });
    for (;;) {
      const { messages } = await compactor.prepare(state.messages);
      try {
        const reply: AIMessage = await llm.invoke(messages);
        compactor.reportUsage((reply.usage_metadata as UsageMetadata | undefined)?.input_tokens);
        return { messages: [reply], compaction: compactor.state() };
      } catch (error) {
        const cause = classifyError(error);
        if (cause.kind !== "context_overflow" || !compactor.reportOverflow(cause)) throw error;
      }
    }
  }

  return new StateGraph(State)
    .addNode("model", callModel)
    .addNode("tools", new ToolNode(tools))
    .addEdge(START, "model")
    .addConditionalEdges("model", toolsCondition)
    .addEdge("tools", "model");
}
