import { existsSync } from "node:fs";
import { join } from "node:path";
import { readText } from "@windrow/messages/logs";
import { z } from "zod";
import type { ChatMessage } from "../compaction/chat.js";
import { readTranscripts } from "../compaction/transcripts.js";

const Questions = z.array(z.object({ question: z.string(), evidence: z.array(z.string()).min(1) }));

export interface Quiz {
  name: string;
  messages: ChatMessage[];
  questions: z.infer<typeof Questions>;
}

/** Each conversation under `folder` that has a `NAME.questions.json` beside it. */
export async function readQuizzes(folder: string): Promise<Quiz[]> {
  const quizzes: Quiz[] = [];
  for (const { name, system, turns } of (await readTranscripts(folder)).transcripts) {
    const path = join(folder, name.replace(/\.jsonl?$/i, ".questions.json"));
    if (!existsSync(path)) continue;
    const questions = await readText(path)
      .then((text) => Questions.parse(JSON.parse(text)))
      .catch((cause: unknown) => {
        throw new Error(`${path} must be a JSON list of { question, evidence: [text] }.`, {
          cause,
        });
      });
    // Some questions were taken from a closing summary, which would find itself.
    const quotesQuestion = ({ role, content }: ChatMessage): boolean =>
      role === "assistant" && questions.some(({ question }) => content.includes(question));
    quizzes.push({
      name,
      messages: [...system, ...turns.filter((turn) => !quotesQuestion(turn))],
      questions,
    });
  }
  return quizzes;
}
