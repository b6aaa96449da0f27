import fc from "fast-check";
import { expect, test } from "vitest";
import { findClosest, readJsonBody, writeJsonBody } from "./json-body.js";

function read(text, earlier) {
  const json = readJsonBody(new Uint8Array(Buffer.from(text)), earlier);
  if (typeof json === "string") return json;
  return { ...json, write: (edited) => Buffer.from(writeJsonBody(json, edited)).toString() };
}

function parseObject(text) {
  try {
    const value = JSON.parse(text);
    return text.trimStart().startsWith("{") ? value : undefined;
  } catch {
    return undefined;
  }
}

test("it reads what JSON.parse reads, whatever the last request was and however it is damaged", () => {
  const value = fc.jsonValue({ maxDepth: 2 });
  const body = fc.record({ n: fc.nat(), messages: fc.array(value), other: value });
  const damage = fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom("", ...'1"\\,:[]{} \n'));
  fc.assert(
    fc.property(body, fc.nat(2), damage, (fields, indent, [place, cut, added]) => {
      const last = JSON.stringify(fields, null, indent);
      const text = [...last].toSpliced(place % last.length, cut, added).join("");
      const expected = parseObject(text);
      // Long integers have a test of their own.
      fc.pre(!/[\s,:[]-?\d{16}/.test(text));
      for (const json of [read(text), read(text, read(last))]) {
        expect(json.fields ?? json).toEqual(expected ?? "The body is not a JSON object.");
      }
    }),
    { numRuns: 2000 },
  );
});

test("a message that comes again is not parsed again, even where it has moved", () => {
  const history = (name, count) => Array.from({ length: count }, (_, at) => ({ [name]: at }));
  const [own, other] = ["own", "another"].map((name) =>
    read(JSON.stringify({ time: 9, messages: history(name, 50) })),
  );
  const next = (time) => JSON.stringify({ time, messages: history("own", 52) });
  expect(findClosest(new Uint8Array(Buffer.from(next(8))), [other, own])).toBe(own);
  expect(read(next(10), own).fields.messages[49]).toBe(own.fields.messages[49]);
});

test("it takes a byte order mark, and gives up on a body of too many pieces", () => {
  expect(read('\ufeff {"a":1}\r\n').fields).toEqual({ a: 1 });
  expect(read(`{"a":[${"0,".repeat(200_000)}0]}`)).toContain("more than 200,000");
});

test("what is written means what was edited, however the client spelled it", () => {
  const body = fc.dictionary(fc.string(), fc.jsonValue(), { noNullPrototype: true });
  const list = fc.array(fc.jsonValue());
  fc.assert(
    fc.property(body, list, fc.nat(3), fc.nat(3), (fields, messages, indent, cut) => {
      const text = JSON.stringify({ ...fields, messages }, null, indent);
      const json = read(text);
      const shorten = (value) => ({
        ...value,
        messages: [{ recap: 'a "b"' }, ...value.messages.slice(cut)],
      });
      expect(JSON.parse(json.write(shorten(json.fields)))).toEqual(shorten(JSON.parse(text)));
    }),
  );
});

test("what is not edited keeps its spelling", () => {
  const tools = String.raw`[ {"2": 1.0, "1": "\u00e9\\"} ]`;
  const json = read(`{"tools":${tools},"messages":[{"a": 1},{"b": 1e2}]}`);
  const written = json.write({ ...json.fields, messages: json.fields.messages.slice(1) });
  expect(written).toBe(`{"tools":${tools},"messages":[{"b": 1e2}]}`);
});

test("a long integer keeps its digits in an edited message, and in text made from it", () => {
  const input = '{"a":12345678901234567891,"b":-12345678901234567892,"c":"12345678901234567891"}';
  const json = read(`{"seed":18446744073709551615,"messages":[${input}]}`);
  const [message] = json.fields.messages;
  expect(json.write({ ...json.fields, messages: [{ ...message }, `id ${message.a}`] })).toBe(
    `{"seed":18446744073709551615,"messages":[${input},"id 12345678901234567891"]}`,
  );
});
