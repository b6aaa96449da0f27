// Usage: npm run bench -- recall [FOLDER]. The method is in docs/benchmarks/recall.md.
import { percent } from "../compaction/figures.js";
import { dataFolder, printMachine, printTable } from "../report.js";
import { columnMeans, scoreAsked, scoreRecall } from "./evidence.js";
import { readQuizzes } from "./questions.js";
import { printSpeed } from "./speed.js";

function fail(message: string): never {
  console.error(message);
  process.exit(2);
}

const folder = process.argv[2] ?? dataFolder("conversations");
const quizzes = await readQuizzes(folder).catch((error: unknown) => fail((error as Error).message));
if (quizzes.length === 0)
  fail(`${folder} holds no conversation with a NAME.questions.json beside it.`);

function printScores(title: string, columns: string[], scores: number[][]): void {
  const labels = [
    ...quizzes.map(({ name, questions }) => [name, String(questions.length)]),
    ["Mean", ""],
  ];
  const rows = [...scores, columnMeans(scores)].map((shares, index) => [
    ...(labels[index] ?? []),
    ...shares.map((share) => percent(share, 0)),
  ]);
  printTable(title, ["", "questions", ...columns], rows);
}

printMachine();
printScores("Evidence in the tool's answer", ["`recall`", "BM25"], quizzes.map(scoreRecall));
printScores(
  "Evidence in the request when the user asks",
  ["`autoRecall`", "BM25", "neither"],
  await Promise.all(quizzes.map(scoreAsked)),
);
await printSpeed();
