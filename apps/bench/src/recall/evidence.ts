import { createCompactor, recall } from "@windrow/compaction";
import { openaiChat } from "@windrow/messages";
import { createCounter, type ChatMessage } from "../compaction/chat.js";
import { mean } from "../compaction/figures.js";
import { createBm25, fill } from "./bm25.js";
import type { Quiz } from "./questions.js";

const ANSWER_TOKENS = 2000;

const collapse = (text: string): string => text.replace(/\s+/g, " ").trim();
const readRequest = (request: readonly ChatMessage[]): string =>
  collapse(
    request
      .flatMap((message) => openaiChat.read(message).parts)
      .map((part) => ("text" in part ? part.text : "output" in part ? part.output : ""))
      .join(" "),
  );
const shareShown = (text: string, evidence: string[]): number =>
  mean(evidence.map((turn) => Number(collapse(text).includes(collapse(turn)))));
export const columnMeans = (rows: number[][]): number[] =>
  (rows[0] ?? []).map((_, column) => mean(rows.map((row) => row[column] ?? NaN)));

/** The share of the evidence in the answer of `recall`, and in that of BM25. */
export function scoreRecall({ messages, questions }: Quiz): number[] {
  const count = createCounter().text;
  const search = createBm25(messages);
  const rows = questions.map(({ question, evidence }) =>
    [
      recall(messages, question, { format: openaiChat, count, maxTokens: ANSWER_TOKENS }),
      fill(messages, search(question), ANSWER_TOKENS, count),
    ].map((answer) => (count(answer) > ANSWER_TOKENS ? 0 : shareShown(answer, evidence))),
  );
  return columnMeans(rows);
}

/**
 * The user asks each question after the conversation was compacted to half. Gives the share of the
 * evidence that the request shows with `autoRecall`, with BM25 in the same room, and with neither.
 */
export async function scoreAsked({ messages, questions }: Quiz): Promise<number[]> {
  const counter = createCounter();
  const maxTokens = Math.round(counter.messages(messages) / 2);
  const options = { format: openaiChat, count: counter.text, maxTokens };
  const compactor = createCompactor(options);
  await compactor.prepare(messages);
  const search = createBm25(messages);

  const rows: number[][] = [];
  for (const { question, evidence } of questions) {
    const ask = async (autoRecall: boolean): Promise<string> => {
      const resumed = createCompactor({ ...options, autoRecall, state: compactor.state() });
      const asked: ChatMessage = { role: "user", content: question };
      return readRequest((await resumed.prepare([...messages, asked])).messages);
    };
    const plain = await ask(false);
    const gone = search(question).filter(
      (index) => !plain.includes(collapse(messages[index]?.content ?? "")),
    );
    const requests = [
      await ask(true),
      plain + fill(messages, gone, maxTokens / 8, counter.text),
      plain,
    ];
    rows.push(requests.map((request) => shareShown(request, evidence)));
  }
  return columnMeans(rows);
}
