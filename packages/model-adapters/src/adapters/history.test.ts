import { anthropic, openaiChat, openaiResponses, writeRequest } from "@windrow/messages";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { resultsFor, user } from "../test-support/setup.js";
import { historyWriter, withSystem, writeBody } from "./history.js";

describe.each([openaiChat, openaiResponses, anthropic])("$name", (format) => {
  const own = (message) => ({
    role: "assistant",
    parts: format.write([message]).flatMap((wire) => format.read(wire).parts),
    native: { [format.name]: {} },
  });
  const calling = (id) => ({
    role: "assistant",
    parts: [{ type: "tool-call", id, name: "read", input: "{}" }],
  });
  const id = fc.constantFrom("a", "b", "c.d");
  const turns = fc.oneof(
    fc.constantFrom("Hi", " ").map((text) => [user(text)]),
    fc
      .constantFrom("system", "assistant")
      .map((role) => [{ role, parts: [{ type: "text", text: "Note" }] }]),
    fc.constant(0).map(() => [{ role: "assistant", parts: [] }]),
    {
      weight: 5,
      arbitrary: id.map((name) => own(calling(name))).map((turn) => [turn, resultsFor(turn)]),
    },
    id.map((name) => [calling(name), resultsFor(calling(name))]),
    id.chain((name) => fc.constantFrom([own(calling(name))], [resultsFor(calling(name))])),
    fc
      .constant(0)
      .map(() => [
        { role: "assistant", parts: [{ type: "tool", name: "read", input: "{}", output: "x" }] },
      ]),
  );

  test("a growing history is written as it would be in one go", () => {
    fc.assert(
      fc.property(
        fc.array(turns, { maxLength: 6 }),
        fc.constantFrom("", "Be brief."),
        (history, system) => {
          const write = historyWriter(format);
          for (let length = 0; length <= history.flat().length; length++) {
            const messages = history.flat().slice(0, length);
            const steps = write({ system, messages });
            const body = writeBody(
              { model: "m", ...steps[0].fields },
              format === openaiResponses ? "input" : "messages",
              steps,
            );
            expect(JSON.parse(body)).toEqual({
              model: "m",
              ...writeRequest(format, withSystem(system, messages)),
            });
          }
        },
      ),
      { numRuns: 300 },
    );
  });

  test("only what is new or changed is converted", () => {
    const spy = vi.fn(format.write);
    const write = historyWriter({ name: format.name, write: spy });
    const step = (name) => [own(calling(name)), resultsFor(calling(name))];
    const messages = [user("Go"), ...step("a"), ...step("b")];
    write({ messages });
    spy.mockClear();
    messages.push(...step("c"));
    write({ messages });
    expect(spy.mock.calls).toEqual([[messages.slice(-2)]]);
    messages[2].parts[0].output = "edited";
    expect(write({ messages })[1].json).toContain("edited");
    messages[4].parts.push({ type: "text", text: "added" });
    expect(write({ messages })[2].json).toContain("added");
    messages[4].parts.pop();
    expect(write({ messages })[2].json).not.toContain("added");
    expect(JSON.stringify(write({ messages, system: "New rule" })[0])).toContain("New rule");
  });
});
