// Step 2, weigh: facts become pieces, each with a size and a worth that come from the past alone.
import type { Part } from "@windrow/messages";
import type { Counter } from "@windrow/tokens";
import { sum } from "../numbers.js";
import { isUsers, type Facts } from "../read/facts.js";
import { isFinished } from "../read/todos.js";
import { weighCalls } from "./calls.js";
import { weighFiles } from "./files.js";
import { makePiece, type Piece, type Scales } from "./piece.js";
import { weighTalk } from "./talk.js";
import { cover, createVocabulary, uttered } from "./terms.js";
import { faded, WEIGHTS } from "./weights.js";

export interface Situation {
  count: Counter;
  /** Texts that the request holds in any case. */
  shown: readonly { text: string; isSource: boolean }[];
  /** The parts that are masked unless chosen, with the tokens that keeping each one adds. */
  masked: ReadonlyMap<Part, number>;
}

function shareOfWork({ events, files, omitted }: Facts): number {
  const { requests = 0, commands = 0, actions = 0, lookups = 0, read = 0 } = omitted;
  const calls =
    events.filter(({ type }) => type === "called").length +
    sum(files, ({ touches }) => touches.length) +
    commands +
    actions +
    lookups +
    read;
  return calls / Math.max(1, calls + events.filter(isUsers).length + requests);
}

function weighLists({ todos, skills }: Facts, { count, vocabulary }: Scales): Piece[] {
  const { binding, finishedTodo, skill, mention } = WEIGHTS;
  return [todos, skills].flatMap((list) =>
    list.map((text, from) => {
      const tokens = count(text) + 1;
      const isOpen = list === todos && !isFinished(text);
      const worth = isOpen ? binding.perToken * tokens : list === todos ? finishedTodo : skill;
      const terms = vocabulary.names(text, uttered(isOpen ? mention.assistant : 0, 0));
      return makePiece(list, "span", {
        from,
        to: from + 1,
        tokens,
        worth,
        terms,
        pool: isOpen ? "binding" : "lists",
      });
    }),
  );
}

function holderOf({ of, form, from }: Piece): Part | undefined {
  if ("touches" in of) return form === "span" ? of.lines[from]?.keptIn : undefined;
  return "keptIn" in of ? of.keptIn : undefined;
}

/** A result that could stay as it is holds all of its own pieces. */
function weighWholeParts(
  facts: Facts,
  pieces: readonly Piece[],
  { masked }: Situation,
  now: number,
): Piece[] {
  const steps = new Map(facts.events.map(({ keptIn, at }) => [keptIn, at]));
  const wholes = new Map<Part | undefined, Piece>();
  for (const [part, tokens] of masked) {
    const perToken =
      WEIGHTS.least * (1 + faded(now - (steps.get(part) ?? -Infinity), WEIGHTS.conclusion));
    wholes.set(part, makePiece(part, "full", { tokens, worth: perToken * tokens }));
  }
  for (const piece of pieces) {
    const whole = !piece.within && wholes.get(holderOf(piece));
    if (!whole) continue;
    piece.within = whole;
    whole.worth += piece.worth;
  }
  return [...wholes.values()];
}

/** Where the subject in hand comes up in a file or a result, the agent is likely to look. */
function pullOfTopic({ of, form, terms }: Piece): number {
  const isRecord = "kind" in of && of.kind === "lookup";
  const isLine = (form === "span" || form === "start") && !("by" in of);
  return isLine || isRecord
    ? (isRecord ? WEIGHTS.topic.inRecord : 1) * sum(terms, ({ pull }) => pull)
    : 0;
}

export function weigh(facts: Facts, situation: Situation): Piece[] {
  const { count, shown, masked } = situation;
  const vocabulary = createVocabulary();
  const now = Math.max(
    0,
    facts.events.at(-1)?.at ?? 0,
    facts.files.at(-1)?.touches.at(-1)?.at ?? 0,
  );
  const scales: Scales = {
    now,
    work: shareOfWork(facts),
    count,
    vocabulary,
    shapes: new Map(),
    isAtStake: (keptIn) => !keptIn || masked.has(keptIn),
  };
  const talk = weighTalk(facts.events, scales);
  const pieces = talk.pieces.concat(
    weighLists(facts, scales),
    weighCalls(facts.events, scales),
    weighFiles(facts.files, scales),
  );
  for (const { text, isSource } of shown)
    cover({ terms: vocabulary.known(text), voice: WEIGHTS.voice.tool, isSource });
  vocabulary.settle();
  talk.settle();
  for (const piece of pieces) piece.worth += pullOfTopic(piece);
  return pieces.concat(weighWholeParts(facts, pieces, situation, now));
}
