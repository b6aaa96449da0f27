import fc from "fast-check";
import { expect, it } from "vitest";
import { LOG_KINDS, parseLog } from "./index.js";
import { parseJson, stringifyJson } from "./json-text.js";
import { damagedText, damagedValues, readsOrRefuses } from "./test-support/damage.js";
import { lines } from "./test-support/fixtures.js";

const runs = { numRuns: 10_000 };

it("reads or refuses a log with wrong values", () => {
  fc.assert(fc.property(damagedValues(4), readsOrRefuses), runs);
});

it("reads or refuses a log with broken text", () => {
  fc.assert(fc.property(damagedText(), readsOrRefuses), runs);
});

it("reads or refuses any log as any kind", () => {
  fc.assert(fc.property(damagedValues(2), fc.constantFrom(...LOG_KINDS), readsOrRefuses), runs);
});

it("writes back any JSON as it was, with integers of any length", () => {
  const integer = fc.bigInt().map(String);
  const json = fc.array(
    fc.oneof(
      fc.json(),
      integer,
      integer.map((digits) => `"${digits}"`),
    ),
  );
  const property = fc.property(json, (pieces) => {
    const text = `[${pieces.join(",")}]`;
    expect(stringifyJson(parseJson(text))).toBe(text);
  });
  fc.assert(property, runs);
});

it("keeps every whole line of a log in which any others are cut", () => {
  const line = fc.tuple(
    fc.string({ unit: "binary" }),
    fc.jsonValue(),
    fc.option(fc.nat(), { freq: 2 }),
  );
  const property = fc.property(fc.array(line, { minLength: 1 }), (drawn) => {
    const opening = { role: "user", content: "Hello" };
    const whole = [opening];
    const written = drawn.map(([content, extra, cut]) => {
      const json = JSON.stringify({ role: "user", extra, content });
      if (cut !== null) return json.slice(0, 1 + (cut % (json.length - 1)));
      whole.push(JSON.parse(json));
      return json;
    });
    const { messages } = parseLog([lines([opening]), ...written].join("\n"));
    expect(stringifyJson(messages)).toBe(JSON.stringify(whole));
  });
  fc.assert(property, runs);
});
