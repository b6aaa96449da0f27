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

const SYLLABLES = ["ba", "ko", "ru", "mi", "te", "zo", "lu", "fa", "ne", "di"];
/** A word that only this page has. */
export const wordOn = (page: number) =>
  `${[...String(page).padStart(3, "0")]
    .reverse()
    .map((digit) => SYLLABLES[digit])
    .join("")}nium`;

/** Each page has rare words in its middle, so a recap has no room for those of the oldest. */
export function readPage({ book, page }: { book: string; page: number }): string {
  const filler = "the balance was carried over and checked against the receipts of that week. ";
  return `Page ${page} of ${book}. ${filler.repeat(7)}the watchword is ${book}${page === 2 ? "xxx" : ""} ${wordOn(page)} ${filler.repeat(7)}`;
}

/** Whether it asks for a summary, with a prompt alone or at the end of the conversation. */
export const isSummary = ({ steps }: SeenRequest) => /summary alone\.$/.test(steps.at(-1)!.text);

interface Script extends StrictServerOptions {
  reasoning?: boolean;
  /** Before it finishes, the model asks `recall` for this, and repeats the answer. */
  recall?: string;
  /** The name under which it asks. */
  recallName?: string;
  summary?: StrictServerOptions["reply"];
}

/** Keeps no state of its own: it goes on from what the request shows, as a model must. */
function reply(
  request: SeenRequest,
  { reasoning, recall, recallName = "recall", summary }: Script,
) {
  if (isSummary(request)) {
    if (summary) return summary(request);
    const books = new Set(request.text.match(/\b(?:north|south)\b/g));
    return `Summary ${request.index}: the audit of ${[...books].join(" and ")} goes on.`;
  }
  const last = request.steps.at(-1)!;
  // The Agents SDK is sent what `autoRecall` found as an item of its own.
  const said = request.steps.slice(-2).filter(({ role }) => role === "user");
  if (last.role === "user" && said.some(({ text }) => text.startsWith("Where"))) return "Here.";
  const [, total, book] = [...request.text.matchAll(/Read (\d+) pages of (\w+)/g)].at(-1) ?? [];
  if (!total) return "Tell me more.";
  const thought = reasoning ? { reasoning: "What comes next?" } : {};
  const page = last.role === "tool" ? Number(/^Page (\d+)/.exec(last.text)?.[1]) : 0;
  if (Number.isNaN(page)) return `Recalled: ${last.text}`;
  if (page < Number(total)) {
    return { ...thought, calls: [{ name: "read", input: { book, page: page + 1 } }] };
  }
  return recall ? { ...thought, calls: [{ name: recallName, input: { query: recall } }] } : "Done.";
}

type Mishap = (send: () => Promise<Response>) => Promise<Response>;

export async function startModel(script: Script = {}) {
  const server = await startStrictServer({
    contextWindow: WINDOW,
    reply: (request) => reply(request, script),
    ...script,
  });
  onTestFinished(() => server.close());
  let mishap: Mishap | undefined;
  return Object.assign(server, {
    /** Comes between the client and the server for the next request that is not for a summary. */
    befallNext: (next: Mishap) => void (mishap = next),
    fetch(url, init) {
      const befall = String(init?.body).includes("summary alone.") ? undefined : mishap;
      if (!befall) return fetch(url, init);
      mishap = undefined;
      return befall(() => fetch(url, init));
    },
  });
}
export type Server = Awaited<ReturnType<typeof startModel>>;

export const settingsFor = (server: Server) => ({
  baseURL: `${server.url}/v1`,
  apiKey: "none",
  fetch: server.fetch,
});

/** Keeps text alone, as a database would. */
export function jsonStore() {
  const rows = new Map<string, string>();
  return {
    load: async (key: string) => JSON.parse(rows.get(key) ?? "null") as CompactorState | null,
    save: async (key: string, state: CompactorState) => rows.set(key, JSON.stringify(state)),
  };
}

/** There were several summaries, and no page was quoted to the summariser twice. */
export function expectEachSummaryOnce(server: Server) {
  const asked = server.requests.filter(isSummary);
  const quoted = asked.flatMap(({ steps }) => steps.at(-1)!.text.match(/Page \d+ of \w+/g) ?? []);
  expect(asked.length).toBeGreaterThan(1);
  expect(new Set(quoted).size).toBe(quoted.length);
  expect(new Set(asked.map(({ text }) => text)).size).toBe(asked.length);
}

/** Each summary was one call, which began with a request that the server had seen, tools and all. */
export function expectSummariesFromCache(server: Server) {
  const summaries = server.requests.filter(isSummary);
  expect(summaries.length).toBeGreaterThan(0);
  for (const { index, text, tools } of summaries) {
    const extended = server.requests.findLast(
      (earlier) => earlier.index < index && !isSummary(earlier) && text.startsWith(earlier.text),
    );
    expect(extended?.tools).toEqual(tools);
    expect(extended!.text.length).toBeGreaterThan(text.length / 2);
  }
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
