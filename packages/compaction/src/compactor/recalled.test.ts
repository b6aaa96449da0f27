import { describe, expect, test } from "vitest";
import { countRequest, createCompactor } from "../index.js";
import {
  assistant,
  count,
  faultsIn,
  filler,
  FORMATS,
  textOf,
  times,
  user,
} from "../test-support/build.js";

const FACT = "The spare key to the boathouse hangs behind the barometer.";
const chat = (turns, from = 0) =>
  times(turns, (at) => [user(`Next, number ${from + at}.`), assistant(filler(150, from + at))]);
const notes = (tag) =>
  times(30, (at) => `Note ${tag}${at} says that crate ${tag}${at} is sealed.`).join("\n");
// Much else that is rare, so that the recap cannot keep the fact by itself.
const past = [
  user("List what you know."),
  assistant(`${notes("a")}\n\n${FACT}\n\n${notes("b")}`),
  ...times(40, (at) => [user("More."), assistant(notes(`c${at}x`))]),
];
const question = user("Where is the boathouse key?");
const options = { count, maxTokens: 4000, autoRecall: true };

describe.each(FORMATS)("in $name", (format) => {
  test("a question brings back what was removed, which stays until the next compaction", async () => {
    const settings = { ...options, format };
    let state;
    async function prepare(messages, more) {
      const compactor = createCompactor({ ...settings, state, ...more });
      const result = await compactor.prepare(format.write(messages));
      state = compactor.state();
      expect(faultsIn(format, result.messages)).toEqual([]);
      expect(result.receipt.tokensAfter).toBe(countRequest(result.messages, settings));
      expect(result.receipt.tokensAfter).toBeLessThanOrEqual(4000);
      return result;
    }
    const asked = [...past, question];
    expect(textOf((await prepare(asked, { autoRecall: false })).messages)).not.toContain(FACT);

    const first = await prepare(asked);
    expect(textOf(first.messages.at(-1))).toMatch(
      /boathouse key\?\n\n\[windrow: earlier[^]*barometer/,
    );
    expect(first.receipt.recalledTokens).toBeLessThanOrEqual(500);
    expect((await prepare(asked)).messages).toEqual(first.messages);

    const thanked = [...asked, assistant("By the door."), user("Thanks")];
    const second = await prepare(thanked);
    expect(second.messages.slice(0, -2)).toEqual(first.messages);
    expect(second.messages.at(-1)).toEqual(format.write([user("Thanks")])[0]);

    const later = await prepare([...thanked, assistant("Sure."), ...chat(14), user("Thanks")]);
    expect(later.receipt.compacted).toBe(true);
    expect(textOf(later.messages)).not.toContain("[windrow: earlier");
  });
});

test("an edited question loses what was recalled for it", async () => {
  const compactor = createCompactor(options);
  await compactor.prepare([...past, question]);
  const { messages } = await compactor.prepare([...past, user("Thanks")]);
  expect(textOf(messages)).not.toContain(FACT);
});

test("nothing is added while nothing has been removed", async () => {
  const history = [...past.slice(0, 2), question];
  expect((await createCompactor(options).prepare(history)).messages).toEqual(history);
});
