// The promise "True", over generated calls, outcomes, envelopes and languages.
import fc from "fast-check";
import { expect, test } from "vitest";
import { compact, handOver } from "../index.js";
import {
  assistant,
  busywork,
  count,
  factsIn,
  filler,
  FORMATS,
  requestsIn,
  step,
  textOf,
  user,
} from "../test-support/build.js";

// Written apart from the tables of words. Several are in languages that have no row there.
const NOT_DONE = [
  "The disk is full, so nothing was saved.",
  "Could not reach the server",
  "The user rejected this call.",
  "Saving was skipped: waiting for approval",
  "Created a draft, but it was not sent",
  "The file will be updated once you confirm.",
  "429 Too Many Requests",
  "Error: already updated by another process",
  "No se pudo completar la operación",
  "Die Datei wurde nicht gespeichert",
  "L'opération n'a pas réussi",
  "Операция не выполнена успешно",
  "操作未成功，请稍后再试",
  "保存に失敗しました",
  "저장하지 못했습니다",
  "Impossibile salvare il file",
  "Tallennus epäonnistui",
  "فشل الحفظ",
  "Không thể lưu tệp",
];

const text = (value) => [{ type: "text", text: value }];
const ENVELOPES = [
  (message) => message,
  (message) => text(message),
  (message) => ({ content: text(message) }),
  (message) => ({ content: text(JSON.stringify({ error: message })), isError: false }),
  (message) => ({ result: { content: text("Saved."), isError: true }, message }),
  (message) => ({ success: false, message: `Saved. ${message}` }),
  (message) => ({ status: "pending", success: true, detail: message }),
  (message) => ({ ok: true, error: { message } }),
  (message) => ({ stdout: "Saved.", stderr: message, exit_code: 3 }),
  (message) => `meta=None content=[TextContent(type='text', text="${message}")] isError=True`,
  (message) => `${message}\n${filler(200)}`,
];

const CALLS = [
  (name) => ["write_file", { path: `${name}.txt`, content: "fresh text" }],
  (name) => ["edit", { file_path: `${name}.txt`, old_string: "a", new_string: "fresh text" }],
  (name) => [
    "apply_patch",
    `*** Begin Patch\n*** Add File: ${name}.txt\n+fresh text\n*** End Patch`,
  ],
  (name) => ["bash", { command: `echo x > ${name}.txt` }],
  (name) => ["issue_refund", { order: name, receipt_path: "r.pdf" }],
  (name) => ["mcp__mail__send", { to: name }],
];

const limits = fc.integer({ min: 400, max: 5000 });

test("no call that did not succeed reads as done", async () => {
  const failure = fc.tuple(
    fc.constantFrom(...CALLS),
    fc.constantFrom(...ENVELOPES),
    fc.constantFrom(...NOT_DONE),
  );
  let shown = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.array(failure, { minLength: 1, maxLength: 6 }),
      fc.constantFrom(...FORMATS),
      limits,
      async (failures, format, maxTokens) => {
        const calls = failures.flatMap(([call, wrap, message], index) =>
          step(...call(`target${index}`), wrap(message)),
        );
        const once = await compact(format.write([user("Go."), ...calls, ...busywork(4, 1400)]), {
          format,
          maxTokens,
          count,
        });
        expect(textOf(once.messages)).not.toMatch(/masked.*\nok\b/);
        // A second round reads the first one's recap and masks.
        for (const result of [once, await handOver(once.messages, { format, maxTokens, count })]) {
          if (!result.recap) continue;
          const { events, files } = factsIn(result);
          const verdicts = events.flatMap(({ outcome }) => outcome?.verdict ?? []);
          expect(verdicts).not.toContain("ok");
          expect(files.filter(({ path }) => path.startsWith("target"))).toEqual([]);
          shown += verdicts.length;
        }
      },
    ),
    { numRuns: 80, endOnFailure: true },
  );
  expect(shown).toBeGreaterThan(100);
});

const SENTENCES = [
  (n) => `Please look at order ${n}.`,
  (n) => `Observation: order ${n} is late.`,
  (n) => `<request>Cancel order ${n}.</request>`,
  (n) => `Bestellung ${n} bitte nicht stornieren.`,
  (n) => `请把订单 ${n} 改到星期五。`,
  (n) => `${filler(120, "x")}\nThat was the log of order ${n}.`,
];

test("every sentence of the user's is shown, or is counted as omitted or shortened", async () => {
  const message = fc.array(fc.constantFrom(...SENTENCES), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(
      fc.array(message, { minLength: 1, maxLength: 25 }),
      fc.integer({ min: 60, max: 3000 }),
      async (turns, maxTokens) => {
        const texts = turns.map((sentences, turn) =>
          sentences.map((make, at) => make(1000 + 10 * turn + at)).join("\n"),
        );
        const result = await handOver(
          texts.flatMap((each) => [user(each), assistant("I see.")]),
          { maxTokens, count },
        );
        const kept = requestsIn(result);
        const cut = kept.filter((each) => !texts.includes(each));
        for (const each of cut) {
          expect(each).toContain("[…]");
          expect(
            texts.some((whole) => each.split("[…]").every((piece) => whole.includes(piece.trim()))),
          ).toBe(true);
        }
        const omitted = texts.length - kept.length;
        expect(factsIn(result).omitted.requests ?? 0).toBe(omitted);
        expect(result.receipt.ledger.requests).toEqual({
          kept: kept.length,
          omitted,
          ...(cut.length > 0 && { shortened: cut.length }),
        });
      },
    ),
    { numRuns: 80, endOnFailure: true },
  );
});

test("a reply never stands next to a question that it did not answer, in any round", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.nat(60), { minLength: 10, maxLength: 40 }),
      fc.integer({ min: 400, max: 900 }),
      async (lengths, maxTokens) => {
        let messages = [];
        for (const [turn, length] of lengths.entries()) {
          const padding = (words) => "and so on ".repeat(words % 20);
          const more = [
            assistant(`${padding(length)}Shall I take lot ${turn}?`),
            user(`${padding(length >> 2)}No to lot ${turn}.`),
          ];
          const result = await compact([...messages, ...more], { maxTokens, count });
          for (const [, asked, answered] of result.recap?.matchAll(
            /lot (\d+)\?\n(?:user: |<user open>\n).*lot (\d+)/g,
          ) ?? [])
            expect(answered).toBe(asked);
          messages = result.messages;
        }
      },
    ),
    { numRuns: 25, endOnFailure: true },
  );
});

test("a result that is cut says how long it was, and marks each gap", async () => {
  const rows = Array.from({ length: 90 }, (_, at) => ({ id: `ORD-${7000 + at}`, state: "open" }));
  const { recap, receipt } = await handOver(
    [...step("list_orders", {}, rows), user("Close ORD-7050.")],
    { maxTokens: 330, count },
  );
  expect(recap).toContain("lookup: list_orders() → returned (from 90 lines): id=ORD-7000");
  expect(recap).toMatch(/> … id=ORD-7050, state=open/);
  expect(receipt.ledger.lookups).toEqual({ kept: 1, omitted: 0, shortened: 1 });
});
