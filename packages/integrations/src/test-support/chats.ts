// What every integration promises a chat product. Each framework runs with its default settings.
import type { Receipt } from "@windrow/compaction";
import { describe, expect, test } from "vitest";
import {
  expectSummariesFromCache,
  isSummary,
  RULE,
  startModel,
  task,
  wordOn,
  type Server,
} from "./scenario.js";

export interface Chat<Line, Message> {
  create: (options: { maxTokens: number } & Record<string, unknown>) => Line;
  /** The APIs to try. The first serves the tests that need only one. */
  apis: readonly string[];
  /** Whether the integration sees a provider's errors, and so can try again. */
  retries: boolean;
  /** Whether it takes `key`, `load` and `save`. */
  stores: boolean;
  /** Runs the framework's loop on a history and one more message. Gives the history that it keeps. */
  say: (
    server: Server,
    line: Line,
    turn: { api: string; history: Message[]; text: string },
  ) => Promise<{ history: Message[]; reply: string }>;
}

export function testChats<Line, Message>(chat: Chat<Line, Message>) {
  function startChat(server: Server, options, api = chat.apis[0]!) {
    const receipts: Receipt[] = [];
    const line = chat.create({ ...options, onReceipt: (receipt) => receipts.push(receipt) });
    let history: Message[] = [];
    async function say(text: string) {
      const result = await chat.say(server, line, { api, history, text });
      history = result.history;
      return result.reply;
    }
    return { say, receipts, history: () => history };
  }

  describe("in a chat", () => {
    test.for(chat.apis)("compacts validly on %s, and adds no setting", async (api) => {
      const server = await startModel({ reasoning: true, contextWindow: 30_000 });
      const { say, receipts } = startChat(server, { maxTokens: 2500, summarize: true }, api);
      for (const book of ["north", "south"]) expect(await say(task(9, book))).toBe("Done.");
      expect(server.rejections).toEqual([]);
      expect(receipts.filter(({ summary }) => summary.status === "written")).not.toEqual([]);
      for (const { body, tokens } of server.requests) {
        expect(body.thinking).toEqual(server.requests[0]!.body.thinking);
        expect(tokens).toBeLessThanOrEqual(2500);
      }
    });

    test("uses a summary that was written ahead, and gives its cost", async () => {
      const server = await startModel();
      const background: Promise<void>[] = [];
      const waitUntil = (promise) => background.push(promise);
      const { say, receipts } = startChat(server, { maxTokens: 4000, summarize: true, waitUntil });
      for (let turn = 0; turn < 60 && !receipts.at(-1)?.compacted; turn++) {
        await say(`Where is depot ${turn}? ${"The shelves were counted again. ".repeat(25)}`);
        await Promise.all(background);
      }
      const [asked, ...others] = server.requests.filter(isSummary);
      expect(others).toEqual([]);
      expectSummariesFromCache(server);
      const { summary } = receipts.find(({ compacted }) => compacted)!;
      expect(summary).toMatchObject({ ahead: true, calls: 1, inputTokens: asked!.tokens });
      expect(server.requests.at(-1)!.text).toContain(`Summary ${asked!.index}:`);
    });

    test("brings back a removed passage with autoRecall, in the request alone", async () => {
      const server = await startModel();
      const { say, receipts, history } = startChat(server, { maxTokens: 3000, autoRecall: true });
      await say(task(30));
      const before = server.requests.length;
      const words = Array.from({ length: 30 }, (_, index) => wordOn(index + 1));
      const word = words.find((each) => !server.requests.at(-1)!.text.includes(each));
      await say(`Where was ${word}?`);
      await say("Where else?");

      const [asked, next] = server.requests.slice(before);
      expect(asked!.text).toMatch(RegExp(`Where was ${word}[^]*the watchword is \\w+ ${word}`));
      expect(next!.text.slice(0, asked!.text.length)).toBe(asked!.text);
      expect(receipts[before]!.recalledTokens).toBeLessThanOrEqual(3000 / 8);
      expect(JSON.stringify(history())).not.toContain("windrow");
      expect(JSON.stringify(history())).toContain(`Where was ${word}?`);
    });

    test("notices a server that cuts the prompt silently, and then sends less", async () => {
      const server = await startModel({
        overflow: "truncate",
        contextWindow: 2048,
        reply: ({ text, index }) => `Reply ${index} ${text.includes(RULE) ? "has" : "lacks"} it.`,
      });
      const { say, receipts } = startChat(server, { maxTokens: 28_000 });
      const replies = [await say(RULE)];
      for (let turn = 0; turn < 9; turn++) {
        replies.push(await say(`Depot ${turn}. ${"The shelves were counted again. ".repeat(130)}`));
      }
      expect(replies.join()).toContain("lacks");
      expect(replies.at(-1)).toContain("has");
      expect(receipts.flatMap(({ warnings }) => warnings).join()).toMatch(/cuts prompts/);
    });
  });
}
