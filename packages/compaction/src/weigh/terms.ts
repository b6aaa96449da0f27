// The names and words of a conversation. Each is worth something once, wherever it is kept.
import { isCommonTerm } from "../recall/common-words.js";
import { toTerms } from "../recall/terms.js";
import { findNames, likenessToName } from "./names.js";
import { faded, WEIGHTS } from "./weights.js";

export interface Term {
  isName: boolean;
  /** How many texts have it. */
  texts: number;
  /** Its mentions, each weighed by who made it and how lately. */
  heat: number;
  /** The same for the user's and the agent's own mentions alone, which fade faster. */
  attention: number;
  worth: number;
  /** What it adds to each text that has it: where the subject in hand comes up, the agent will look. */
  pull: number;
  /** The strongest voice in which the request has it so far. */
  covered: number;
  /** The last text that had it. */
  seenIn: number;
}

/** How much a text's mention of a term counts. */
export interface Mention {
  heat: number;
  attention: number;
}

const NO_MENTION: Mention = { heat: 0, attention: 0 };

/** A mention of that weight, `age` steps ago, in a text that was only seen. */
export function seen(weight: number, age: number): Mention {
  return { heat: weight * faded(age, WEIGHTS.name), attention: 0 };
}

/** The same in the user's or the agent's own text. */
export function uttered(weight: number, age: number): Mention {
  return { ...seen(weight, age), attention: weight * faded(age, WEIGHTS.topic) };
}

export interface Vocabulary {
  /** The names in `text`, each now mentioned once more. */
  names: (text: string, mention: Mention) => Term[];
  words: (text: string, mention: Mention) => Term[];
  /** Both. */
  terms: (text: string, mention: Mention) => Term[];
  /** Both, for a text that has been read before in a longer form. */
  known: (text: string, withWords?: boolean) => Term[];
  /** Gives each term its worth, once all texts have been read. */
  settle: () => void;
}

export function createVocabulary(): Vocabulary {
  const terms = new Map<string | number, Term>();
  let readings = 0;
  let textsWithWords = 0;

  function note(keys: Iterable<string | number>, { heat, attention }: Mention, texts = 1): Term[] {
    const found: Term[] = [];
    readings++;
    for (const key of keys) {
      let term = terms.get(key);
      if (!term) {
        term = {
          isName: typeof key === "string",
          texts: 0,
          heat: 0,
          attention: 0,
          worth: 0,
          pull: 0,
          covered: 0,
          seenIn: 0,
        };
        if (typeof key === "number" && isCommonTerm(key)) term.seenIn = Infinity;
        terms.set(key, term);
      }
      if (term.seenIn >= readings) continue;
      term.seenIn = readings;
      term.heat += heat;
      term.attention += attention;
      term.texts += texts;
      found.push(term);
    }
    return found;
  }

  function names(text: string, { heat, attention }: Mention): Term[] {
    const found = findNames(text);
    // No name in a long list of them was looked at closely.
    const focus = attention > 0 ? 1 : Math.min(1, WEIGHTS.name.inOneLine / found.length) ** 3;
    return note(found, { heat: heat * focus, attention });
  }
  const known: Vocabulary["known"] = (text, withWords = true) =>
    note(findNames(text), NO_MENTION, 0).concat(
      withWords ? note(toTerms(text), NO_MENTION, 0) : [],
    );
  function words(text: string, mention: Mention): Term[] {
    textsWithWords++;
    return note(toTerms(text), mention);
  }
  return {
    names,
    words,
    terms: (text, mention) => names(text, mention).concat(words(text, mention)),
    known,
    settle() {
      const { name, word, topic } = WEIGHTS;
      const most = Math.log(textsWithWords + 2);
      for (const [key, term] of terms) {
        const { isName, texts, heat, attention } = term;
        const kind = typeof key === "string" ? likenessToName(key) : 1;
        term.worth = isName
          ? kind * name.each * heat ** name.often
          : word.each * (1 - Math.log(Math.max(1, texts)) / most) ** word.rarity;
        if (attention > 0)
          term.pull =
            ((isName ? kind * topic.name : topic.word) * attention ** topic.often) /
            texts ** topic.shared;
      }
    },
  };
}

/** The terms of a text, and how far it goes to cover its words and its names. */
export interface Covering {
  terms: readonly Term[];
  voice: number;
  /** A line of a file or a result shows what a name stands for. Other text only mentions it. */
  isSource: boolean;
}

function coverage(term: Term, { voice, isSource }: Covering): number {
  return term.isName ? (isSource ? 1 : WEIGHTS.name.mentioned) : voice;
}

/** What a text's terms would add to the request. */
export function worthOfTerms(text: Covering): number {
  let worth = 0;
  for (const term of text.terms)
    worth += term.worth * Math.max(0, coverage(term, text) - term.covered);
  return worth;
}

/** Notes that the request now holds a text. */
export function cover(text: Covering): void {
  for (const term of text.terms) term.covered = Math.max(term.covered, coverage(term, text));
}
