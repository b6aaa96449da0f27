import { remembering, type ChatMessage } from "./chat.js";
import { findNeeds, shows, type Need } from "./needs.js";
import { createReader, flatten, listContexts } from "./shown.js";
import type { Transcript } from "./transcripts.js";

/** Whether a request served the reply that followed it. A list is empty where nothing was needed. */
export interface Served {
  /** Every need is shown. */
  steps: boolean[];
  /** The same, and each value has something around it that it once had. A bare list of words fails this. */
  inContext: boolean[];
  /** For each edit: every line that it quotes is shown. */
  edits: boolean[];
}

/** Judges a request that was made before `turns[reply]`. */
export type Hindsight = (request: readonly ChatMessage[], reply: number) => Served;

export function createHindsight(
  { system, turns }: Transcript,
  isCommon: (name: string) => boolean,
): Hindsight {
  const read = createReader();
  const originals = turns.map(read);
  const toolNames = new Set(
    turns.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => call.function.name)),
  );
  const given = flatten([...system.map(({ content }) => content), ...toolNames].join(" "));
  const needsByTurn = findNeeds(turns, originals, given).map((needs) =>
    needs.filter(({ text }) => !isCommon(text)),
  );
  const isOriginal = new Set(originals);

  /** For each context that a value has, the first turn that shows it so. */
  const firstShown = remembering((value: string) => {
    const first = new Map<string, number>();
    originals.forEach((text, turn) => {
      for (const context of listContexts(text, value))
        if (!first.has(context)) first.set(context, turn);
    });
    return first;
  });

  return (request, reply) => {
    const needs = needsByTurn[reply] ?? [];
    if (needs.length === 0) return { steps: [], inContext: [], edits: [] };
    const texts = request.map(read).reverse();
    const isMet = remembering((need: Need) => texts.some((text) => shows(text, need)));
    const hasContext = (text: string, need: Need): boolean =>
      isOriginal.has(text)
        ? shows(text, need)
        : [...listContexts(text, need.text)].some(
            (context) => (firstShown(need.text).get(context) ?? Infinity) < reply,
          );
    const lines = needs.filter(({ kind }) => kind === "line");
    const isServed = needs.every(isMet);
    return {
      steps: [isServed],
      inContext: [
        isServed &&
          needs.every(
            (need) => need.kind === "line" || texts.some((text) => hasContext(text, need)),
          ),
      ],
      edits: [...new Set(lines.map(({ call }) => call))].map((call) =>
        lines.filter((line) => line.call === call).every(isMet),
      ),
    };
  };
}
