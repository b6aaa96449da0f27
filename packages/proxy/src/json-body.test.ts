import fc from "fast-check";
import { expect, test } from "vitest";
import { readJsonBody } from "./json-body.js";

test("what is written means what was edited, however the client spelled it", () => {
  const body = fc.dictionary(fc.string(), fc.jsonValue(), { noNullPrototype: true });
  const list = fc.array(fc.jsonValue());
  fc.assert(
    fc.property(body, list, fc.nat(3), fc.nat(3), (fields, messages, indent, cut) => {
      const text = JSON.stringify({ ...fields, messages }, null, indent);
      const json = readJsonBody(text);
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
  const json = readJsonBody(`{"tools":${tools},"messages":[{"a": 1},{"b": 1e2}]}`);
  const written = json.write({ ...json.fields, messages: json.fields.messages.slice(1) });
  expect(written).toBe(`{"tools":${tools},"messages":[{"b": 1e2}]}`);
});

test("a long integer keeps its digits in an edited message, and in text made from it", () => {
  const input = '{"a":12345678901234567891,"b":-12345678901234567892,"c":"12345678901234567891"}';
  const json = readJsonBody(`{"seed":18446744073709551615,"messages":[${input}]}`);
  const [message] = json.fields.messages;
  expect(json.write({ ...json.fields, messages: [{ ...message }, `id ${message.a}`] })).toBe(
    `{"seed":18446744073709551615,"messages":[${input},"id 12345678901234567891"]}`,
  );
});
