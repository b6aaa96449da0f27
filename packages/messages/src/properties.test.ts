import { problemsIn } from "@windrow/strict-server";
import { modelMessageSchema } from "ai";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { groupStarts, repairSequence, windrow } from "./index.js";
import { APIS, frozen } from "./test-support/conversations.js";
import { STRICT } from "./test-support/strict-apis.js";

const partsOf = (messages, type) => messages.flatMap((m) => m.parts).filter((p) => p.type === type);

/** Removes, repeats or moves a message, or removes or moves one of its blocks. */
function damage(messages, [kind, a, b]) {
  if (messages.length === 0) return messages;
  const [from, to] = [a % messages.length, b % messages.length];
  const message = messages[from];
  if (kind === 0) return messages.toSpliced(from, 1);
  if (kind === 1) return messages.toSpliced(to, 0, message);
  if (kind === 2) return messages.toSpliced(from, 1).toSpliced(to, 0, message);
  const key = ["tool_calls", "parts", "content"].find((name) => Array.isArray(message[name]));
  if (!key) return messages.slice(from);
  const blocks = kind === 3 ? message[key].toSpliced(b % 3, 1) : message[key].toReversed();
  return messages.with(from, { ...message, [key]: blocks });
}
const damages = fc.array(fc.tuple(fc.nat(4), fc.nat(99), fc.nat(99)), {
  minLength: 1,
  maxLength: 5,
});

describe.each(APIS)("$name", ({ name, format, conversations: generated }) => {
  const conversations = generated.map(frozen);
  const holds = (predicate, numRuns = 100) =>
    fc.assert(fc.property(conversations, predicate), { numRuns });
  const readAll = (wire) => wire.map((message) => format.read(message));

  test("a message is written back as it was, also after it has been stored as JSON", () =>
    holds((wire) => {
      for (const message of wire) {
        const read = frozen(format.read(message));
        expect(format.write([read])).toStrictEqual([message]);
        expect(format.write([JSON.parse(JSON.stringify(windrow.read(read)))])).toEqual([message]);
      }
    }));

  test("a valid conversation has no problem, nor has any start of it that ends in a call", () =>
    holds((wire) => {
      const read = readAll(wire);
      expect(format.check(wire)).toEqual([]);
      read.forEach(({ parts }, index) => {
        if (!parts.some(({ type }) => /^(tool-call|tool-result|approval)$/.test(type))) return;
        expect(format.check(wire.slice(0, index + 1))).toEqual([]);
      });
    }));

  test("an edit wins over what was remembered, and leaves the conversation valid", () =>
    holds((wire) => {
      const edit = (part) => {
        if (part.type === "text") return [{ ...part, text: "EDITED" }];
        // Ollama's message has one text, so it cannot hold a second.
        if (part.type === "media" && name === "ollama") return [];
        if (part.type === "media") return [{ type: "text", text: "EDITED" }];
        if (part.type === "reasoning" && name !== "openai-responses") return [];
        if (part.type === "tool-call") return [{ ...part, input: '{"a":"EDITED"}' }];
        if (part.type === "tool") return [{ ...part, output: "EDITED" }];
        if (part.type !== "tool-result") return [part];
        const { attachments, ...result } = part;
        return [{ ...result, output: "EDITED" }];
      };
      const edited = wire.flatMap((message) => {
        const read = format.read(message);
        const parts = read.parts.flatMap(edit);
        const written = format.write([{ ...read, parts }]);
        expect(written).toHaveLength(parts.length > 0 ? 1 : 0);
        if (parts.length === 0) return [];
        if (name === "ai-sdk") modelMessageSchema.parse(written[0]);
        const again = format.read(written[0]);
        expect(again.role).toBe(read.role);
        expect(again.parts.map((p) => [p.type, p.id, p.isError, p.attachments])).toEqual(
          parts.map((p) => [p.type, p.id, p.isError, undefined]),
        );
        for (const part of again.parts) {
          // A computer call's output has no place for text.
          if (
            /reasoning|opaque|approval/.test(part.type) ||
            message.type === "computer_call_output"
          )
            continue;
          expect(part.text ?? part.output ?? part.input).toContain("EDITED");
        }
        return written;
      });
      expect(format.check(edited)).toEqual([]);
    }));

  test("F1 F2 F4: both sides of a cut are valid at every group start", () =>
    holds((wire) => {
      const read = readAll(wire);
      const starts = groupStarts(read);
      const user = format.write([{ role: "user", parts: [{ type: "text", text: "recap" }] }]);
      expect(starts[0]).toBe(0);
      for (const start of starts) {
        expect(format.check([...wire.slice(0, start), ...user, ...wire.slice(start)])).toEqual([]);
        expect(format.check([...user, ...wire.slice(start)])).toEqual([]);
      }
      read.forEach(({ role, parts }, index) => {
        const isRequest = role === "user" && !parts.some(({ type }) => type === "tool-result");
        if (isRequest) expect(starts).toContain(index);
      });
    }));

  test("a damaged conversation is repaired, and keeps all that was said and called", () =>
    fc.assert(
      fc.property(conversations, damages, (valid, steps) => {
        const wire = frozen(steps.reduce(damage, valid));
        const { messages, problems } = repairSequence(format, wire);
        expect(problems).toEqual(format.check(wire));
        expect(format.check(messages)).toEqual([]);
        const [before, after] = [readAll(wire), readAll(messages)];
        const said = (all) =>
          partsOf(all, "text").filter(({ text }) => !text.startsWith("[windrow:"));
        expect(said(after)).toEqual(said(before));
        // A repeated call may get a new id, and half of a provider's own call goes.
        const isHalved = problems.some(({ code }) => code === "half-server-call");
        const isRenamed = problems.some(({ code }) => code === "duplicate-call-id");
        const called = (all) =>
          partsOf(all, "tool-call")
            .filter((call) => !(isHalved && call.providerExecuted))
            .map((call) => (isRenamed ? { ...call, id: "" } : call));
        expect(called(after)).toEqual(called(before));
        wire.forEach((message, index) => {
          const isSound = !problems.some((problem) => problem.index === index);
          const isPlain = !before[index].parts.some(({ type }) => /result|approval/.test(type));
          if (problems.length === 0 || (isSound && isPlain)) expect(messages).toContain(message);
        });
        expect(windrow.check(repairSequence(windrow, frozen(before)).messages)).toEqual([]);
      }),
      { numRuns: 200 },
    ));

  test("every other API accepts it, with each call and result, and its start never changes", () =>
    holds((wire) => {
      const read = frozen(readAll(wire));
      const calls = partsOf(read, "tool-call").filter((call) => !call.providerExecuted);
      for (const { format: target } of APIS.filter((api) => api.name !== name)) {
        const written = target.write(read);
        STRICT[target.name](written);
        expect(target.check(written)).toEqual([]);
        const again = written.map((message) => target.read(message));
        const outputs = partsOf(again, "tool-result").map(({ output }) => output);
        expect(outputs).toHaveLength(calls.length + partsOf(read, "tool").length);
        for (const { output } of partsOf(read, "tool-result")) {
          expect(outputs.some((text) => text.includes(output))).toBe(true);
        }
        // A request is sent after the user's turn or a round's results.
        for (const start of groupStarts(read).filter((at) => read[at - 1]?.role !== "assistant")) {
          // Bedrock's roles alternate, so a further user message joins the last one's blocks.
          const units = (list) =>
            target.name === "bedrock"
              ? list.flatMap((m) => m.content.map((b) => [m.role, b]))
              : list;
          const earlier = units(target.write(read.slice(0, start)));
          expect(JSON.stringify(units(written).slice(0, earlier.length))).toBe(
            JSON.stringify(earlier),
          );
        }
      }
    }, 60));
});

test.each(APIS.filter(({ name }) => !["ai-sdk", "bedrock", "ollama"].includes(name)))(
  "$name: the strict server accepts what was converted, damaged and repaired",
  ({ name, format }) => {
    const source = APIS.find((api) => api.name === "ai-sdk");
    // A repeated message repeats its ids, which only Anthropic's `check` refuses in a later round.
    const losses = damages.map((steps) =>
      steps.filter(([kind]) => kind !== 1 || name === "anthropic"),
    );
    fc.assert(
      fc.property(source.conversations, losses, (conversation, steps) => {
        const converted = format.write(conversation.map(source.format.read));
        const { messages } = repairSequence(format, steps.reduce(damage, converted));
        fc.pre(messages.length > 0);
        expect(problemsIn(name, messages, { allowPendingCalls: true })).toEqual([]);
      }),
    );
  },
);
