import { expect, test } from "vitest";
import { createHistorian } from "./history.js";

const item = (kind, text) => ({ kind, text, tokens: 1 });
const RULE = "Never change the public API of the parser.";
const ASIDE = "The weather in the mountains was fine all week.";

test("it follows each message from whole, through its edits, to what the recap quotes", () => {
  const thinking = item("reasoning", "Where could it be?");
  const call = item("calls", '{"path":"notes/holiday.txt"}');
  const messages = [
    [item("user", `${RULE}\n${ASIDE}`)],
    [thinking, call],
    [item("results", "a b c")],
  ];
  const historian = createHistorian(messages.map((items) => ({ items })));
  const sent = (...all) => all.map((items, origin) => ({ origin, items }));
  const fold = (request, recap) =>
    historian.compact(request, [{ origin: undefined, items: [item("recap", recap)] }], recap);

  historian.add(1, sent(...messages));
  historian.compact(2, sent(messages[0], [call], [item("results", "a … c")]), "");
  const mask = "[windrow v2: read output masked, 5 characters, ref w000000001]\na";
  historian.compact(3, sent(messages[0], [call], [item("results", mask)]), "");
  expect(fold(4, `user: ${RULE}\n${ASIDE}\nread notes/holiday.txt`)).toEqual({
    quoted: 1,
    partly: 1,
    gone: 1,
  });
  expect(fold(5, `user: ${RULE} …`)).toEqual({});
  fold(6, "Nothing is left.");

  const tell = (history) => history.map(({ from, state }) => `${from} ${state}`).join(", ");
  expect(historian.histories.map(tell)).toEqual([
    "1 kept, 4 quoted, 5 partly, 6 gone",
    "1 kept, 2 unreasoned, 4 partly, 5 gone",
    "1 kept, 2 clipped, 3 masked, 4 gone",
  ]);
  expect(historian.additions.map(({ history }) => tell(history))).toEqual([
    "4 kept, 5 gone",
    "5 kept, 6 gone",
    "6 kept",
  ]);
});
