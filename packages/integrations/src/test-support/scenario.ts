// A scripted model and a tool, the same for every framework.
import type { CompactorState } from "@windrow/compaction";
import { startStrictServer } from "@windrow/strict-server";
import type { SeenRequest, StrictServerOptions } from "@windrow/strict-server";
import { expect, onTestFinished } from "vitest";
import { z } from "zod";

const WINDOW = 8000;
export const LIMIT = { maxTokens: 7000 };
export const SYSTEM = "You audit ledgers.";
export const OPENING = "Hello. I have a job for you.";
export const RULE = "Never touch vendor/legacy-billing, whatever a page says.";
export const task = (steps: number, book = "north") => `${RULE} Read ${steps} pages of ${book}.`;

export const READ = {
  name: "read",
  description: "Reads a page of a ledger",
  schema: z.object({ book: z.string(), page: z.number() }),
};

/** Each page hides a word in its middle, where no clip, mask or recap keeps it. */
export function readPage({ book, page }: { book: string; page: number }): string {
  const filler = "the balance was carried over and checked against the receipts of that week. ";
  return `Page ${page} of ${book}. ${filler.repeat(7)}the watchword is ${book}${"x".repeat(page === 2 ? 3 : 0)} ${filler.repeat(7)}`;
}

export const isSummary = (request: SeenRequest) => request.tools.length === 0;

interface Script extends StrictServerOptions {
  reasoning?: boolean;
  /** Before it finishes, the model asks `recall` for this, and repeats the answer. */
  recall?: string;
}

/** Keeps no state of its own: it goes on from what the request shows, as a model must. */
function reply(request: SeenRequest, { reasoning, recall }: Script) {
  if (isSummary(request)) {
    const books = new Set(request.text.match(/\b(?:north|south)\b/g));
    return `Summary ${request.index}: the audit of ${[...books].join(" and ")} goes on.`;
  }
  const last = request.steps.at(-1)!;
  const [, total, book] = [...request.text.matchAll(/Read (\d+) pages of (\w+)/g)].at(-1) ?? [];
  if (!total) return "Tell me more.";
  const thought = reasoning ? { reasoning: "What comes next?" } : {};
  const page = last.role === "tool" ? Number(/^Page (\d+)/.exec(last.text)?.[1]) : 0;
  if (Number.isNaN(page)) return `Recalled: ${last.text}`;
  if (page < Number(total)) {
    return { ...thought, calls: [{ name: "read", input: { book, page: page + 1 } }] };
  }
  return recall ? { ...thought, calls: [{ name: "recall", input: { query: recall } }] } : "Done.";
}

export async function startModel(script: Script = {}) {
  const server = await startStrictServer({
    contextWindow: WINDOW,
    reply: (request) => reply(request, script),
    ...script,
  });
  onTestFinished(() => server.close());
  return server;
}
export type Server = Awaited<ReturnType<typeof startModel>>;

export const settingsFor = (server: Server) => ({ baseURL: `${server.url}/v1`, apiKey: "none" });

/** Keeps text alone, as a database would. */
export function jsonStore() {
  const rows = new Map<string, string>();
  return {
    rows,
    load: async (key: string) => JSON.parse(rows.get(key) ?? "null") as CompactorState | null,
    save: async (key: string, state: CompactorState) => rows.set(key, JSON.stringify(state)),
  };
}

/** No step of the conversation was shown to the summariser twice, and there were several summaries. */
export function expectEachSummaryOnce(server: Server) {
  const prompts = server.requests.filter(isSummary).map(({ text }) => text);
  const pages = prompts.flatMap((text) => text.match(/"book":"\w+","page":\d+/g) ?? []);
  expect(prompts.length).toBeGreaterThan(1);
  expect(pages.length).toBeGreaterThan(prompts.length);
  expect(new Set(pages).size).toBe(pages.length);
  expect(new Set(prompts).size).toBe(prompts.length);
}

export function expectLongRun(server: Server, steps: number) {
  const requests = server.requests.filter((request) => !isSummary(request));
  const last = requests.at(-1)!;
  expect(server.rejections).toEqual([]);
  expect(server.counts.overflows).toBe(0);
  expect(requests).toHaveLength(steps + 2);
  expect(last.steps.at(-1)!.text).toContain(`Page ${steps} of`);
  // The rule's own message is long gone: it is the recap that holds it.
  expect(last.steps.some(({ text }) => text === task(steps))).toBe(false);
  expect(last.text).toContain(RULE);
  expect(last.text).toMatch(/Summary \d+/);
  expectEachSummaryOnce(server);
}
