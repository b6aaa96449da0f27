import fc from "fast-check";
import { LogError, parseLog, stringifyJson } from "../index.js";
import { fixture, FIXTURES, lines, values } from "./fixtures.js";

function slotsIn(records) {
  const slots = [];
  JSON.stringify(records, function (key, held) {
    slots.push([this, key]);
    return held;
  });
  return slots;
}

const name = fc.constantFrom(...FIXTURES);
const position = fc.noBias(fc.nat());
const HARD = [
  null,
  undefined,
  7,
  "x",
  "",
  true,
  [],
  {},
  [null],
  [[]],
  { toString: 1 },
  "constructor",
];
/** Pieces of the other fixtures reach the branches that random values would not. */
const PIECES = FIXTURES.flatMap((each) =>
  slotsIn(values(each)).map(([holder, key]) => holder[key]),
);

/** A fixture in which up to `most` values are wrong. */
export function damagedValues(most) {
  const wrong = fc.oneof(
    fc.constantFrom(...HARD),
    position.map((at) => PIECES[at % PIECES.length]),
  );
  const changes = fc.array(fc.tuple(position, wrong), { minLength: 1, maxLength: most });
  return fc.tuple(name, changes).map(([name, changes]) => {
    const records = values(name);
    const slots = slotsIn(records);
    for (const [at, value] of changes) {
      const [holder, key] = slots[at % slots.length];
      holder[key] = JSON.parse(JSON.stringify([value]))[0] ?? value;
    }
    return lines(records);
  });
}

/** A fixture with stretches of its text replaced. */
export function damagedText() {
  const filling = fc.constantFrom(
    "",
    "\n",
    "\0",
    "\r",
    '"',
    "\\",
    "{",
    "}",
    "[",
    "]",
    ",",
    "\ud83d",
    "9".repeat(20),
  );
  const changes = fc.array(fc.tuple(position, fc.nat(40), filling), { minLength: 1, maxLength: 4 });
  return fc.tuple(name, changes).map(([name, changes]) =>
    changes.reduce((text, [at, length, put]) => {
      const start = at % text.length;
      return text.slice(0, start) + put + text.slice(start + length);
    }, fixture(name)),
  );
}

/** The promise for any input: messages that their format can check and write, or a `LogError`. */
export function readsOrRefuses(text, kind) {
  let log;
  try {
    log = parseLog(text, { kind });
  } catch (error) {
    if (error instanceof LogError) return;
    throw error;
  }
  log.format.check(log.messages);
  JSON.parse(stringifyJson(log.messages));
}
