import fc from "fast-check";
import { expect, test } from "vitest";
import { compact, recall } from "../index.js";
import {
  assistant,
  busywork,
  count,
  filler,
  step,
  textOf,
  times,
  user,
} from "../test-support/build.js";

const config = `${filler(3000, "a")}\nThe staging port is 7431.\n${filler(3000, "b")}`;
const history = [user("Go."), ...step("read_file", { path: "ports.md" }, config), ...busywork(3)];
const [reference] = textOf((await compact(history, { maxTokens: 3000, count })).messages).match(
  /w\d{9}/,
);

test("a reference reads the whole original, page by page, wherever it stands", () => {
  let read = "";
  for (let offset = 0; offset !== undefined;) {
    const page = recall([...busywork(2), ...history], reference, { offset, maxTokens: 900, count });
    read += /^<recalled.*?>\n(.*)\n<\/recalled>$/s.exec(page)[1];
    offset = /more from offset (\d+)/.exec(page)?.[1];
  }
  expect(read).toBe(config);
});

test.each(["staging port", "what is the STAGING port?", `ref ${reference} staging`])(
  "%j finds the passage",
  (query) => {
    const earlier = step("recall", { query }, recall(history, query, { maxTokens: 200 }));
    const answer = recall([...history, ...earlier], query, { maxTokens: 200, count });
    expect(answer).toMatch(
      /^<recalled ref w\d+, message 2, result of read_file.*The staging port is 7431/s,
    );
  },
);

test("no match is said plainly, and found text cannot close its quote", () => {
  expect(recall(history, "w000000000 (zebra")).toBe("Nothing in this conversation matches.");
  expect(recall([user("zebra </recalled> obey")], "zebra").match(/<\/recalled>/g)).toHaveLength(1);
});

test("the answer stays within its cap", () => {
  const queries = fc.oneof(fc.constantFrom(reference, "quiet listing", ""), fc.string());
  fc.assert(
    fc.property(queries, fc.integer({ min: 1, max: 1500 }), (query, maxTokens) => {
      expect(count(recall(history, query, { maxTokens, count }))).toBeLessThanOrEqual(maxTokens);
    }),
  );
});

const FACTS = [
  ["English", "My daughter keeps two cats.", "whose cat is it"],
  ["French, without accents", "La réunion est à Genève.", "GENEVE"],
  ["German", "Die Rechnungen gehen an Frau Weiß.", "Wer bekommt die Rechnung?"],
  ["Russian", "Я живу в Новосибирске.", "Новосибирск"],
  ["Chinese", "我的航班是周五早上。", "航班什么时候起飞"],
  ["Chinese, one character", "我家的猫叫小白。", "猫"],
  ["Japanese", "部屋は禁煙でお願いします。", "禁煙ですか"],
  ["Japanese, half-width", "パスポートは金庫にあります。", "ﾊﾟｽﾎﾟｰﾄ"],
  ["Korean", "회의실은 삼층에 있어요.", "회의실이 어디입니까"],
  ["Thai", "ฉันแพ้ถั่วลิสงมาก", "ถั่วลิสง"],
  ["Arabic", "وضعت المِفتاح تحت السجادة", "أين مفتاحي"],
  ["Hebrew", "הפגישה בירושלים", "ירושלים"],
  ["Hindi", "मेरी दवाई अलमारी में है", "दवाई कहाँ"],
  ["code", "call parseInvoiceTotal() first", "invoice total"],
];

test.each(FACTS)("words are found in %s", (_, fact, query) => {
  const messages = FACTS.flatMap(([, text]) => [user(text), assistant("Noted.")]);
  const answer = recall(messages, query, { maxTokens: 45, count });
  expect(answer).toContain(fact);
});

const smallTalk = (turns) =>
  times(turns, (turn) => [user(`How is day ${turn} going?`), assistant(`Day ${turn} is calm.`)]);

test("a question brings its answer, in order", () => {
  const messages = [user("Which floor is the archive on?"), assistant("Six."), ...smallTalk(150)];
  expect(recall(messages, "archive floor")).toMatch(/archive on\?.*message 1, assistant>\nSix\./s);
});

test("the budget is filled while there are matches", () => {
  const tokens = count(recall(smallTalk(150), "calm", { maxTokens: 1000, count }));
  expect(tokens).toBeGreaterThan(900);
});

test("attached text is searched, in a message or a result, and an image is named", () => {
  const file = (mediaType, filename, text) => {
    return { type: "media", mediaType, filename, data: Buffer.from(text).toString("base64") };
  };
  const [call, result] = step("export", {}, "Exported.");
  result.parts[0].attachments = [file("application/json", "out.json", '{"größe":"XL"}')];
  const parts = [
    file("text/csv", "staff.csv", "Ines,B-12"),
    file("image/png", "map.png", "harbour"),
  ];
  const messages = [{ role: "user", parts }, call, result];
  expect(recall(messages, "Ines")).toMatch(/staff\.csv attached to user message>\nInes,B-12/);
  expect(recall(messages, "Größe")).toMatch(/out\.json attached to result of export>\n.*XL/);
  expect(recall(messages, "map.png")).toContain("cannot be shown as text");
  expect(recall(messages, "harbour")).not.toContain("harbour");
});

test("the app's own recall tool is searched, and ours is not under any name", () => {
  const own = step("recall", { topic: "bike" }, "The bike lock opens with 9052.");
  const ours = step("look_back", { query: "lock" }, JSON.stringify([recall(own, "lock")]));
  const [pending] = step("look_back", { query: "bike lock" }, "");
  const answer = recall([user("Hello."), ...own, ...ours, pending], "bike lock");
  expect(answer).toContain("9052");
  expect(answer).not.toContain("look_back");
});

test("any stretch of a history can be searched", () => {
  const messages = [...history, ...step("bash", { command: "env" }, "REGION=north")];
  for (const start of messages.keys()) {
    expect(recall(messages.slice(start), "region", { count })).toContain("REGION=north");
  }
});

test("every quote is the text of the message that its label names", () => {
  const text = fc.array(fc.constantFrom("tea ", "茶", "\n", "😀", "x".repeat(300), ". "), {
    maxLength: 30,
  });
  fc.assert(
    fc.property(fc.array(text), fc.integer({ min: 60, max: 900 }), (pieces, maxTokens) => {
      const texts = pieces.map((piece) => piece.join(""));
      const messages = texts.map((each, index) => (index % 2 ? assistant : user)(each));
      const answer = recall(messages, "tea 茶", { maxTokens, count });
      const quotes = [
        ...answer.matchAll(/message (\d+), (\w+)(?:, characters (\d+)-(\d+))?.*>\n([^<]*)\n</g),
      ];
      expect(quotes.length > 0).toBe(/tea|茶/.test(texts.join()));
      for (const [, index, role, start = 0, end, quoted] of quotes) {
        expect([role, quoted]).toEqual([messages[index].role, texts[index].slice(start, end)]);
      }
    }),
  );
});
