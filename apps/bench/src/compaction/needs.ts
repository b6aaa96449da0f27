// What a recorded reply took from earlier messages. Nothing here comes from Windrow's own reading of calls.
import { countTokens } from "@windrow/tokens/o200k";
import { remembering, type ChatMessage } from "./chat.js";
import { flatten, leaves, showsWord } from "./shown.js";

export interface Need {
  /** A line that an edit quotes, or a name, id, path or number. */
  kind: "line" | "value";
  text: string;
  /** Which of the reply's calls has it. */
  call: number;
}

const SHORTEST_LINE = 12;
const OLD_TEXT_KEY = /^(?:old_?(?:str|string|text)|search)$/i;
const PATCH = /^(?:\*\*\* (?:Begin Patch|Update File)|@@)/m;
const WORD = /[\p{L}\p{N}_](?:[\p{L}\p{N}_.@-]{0,200}[\p{L}\p{N}_])?/gu;
/** A file name, a host, a version or an e-mail address. Other words are split at their dots. */
const DOTTED_NAME =
  /@|^v?\d[\d.]*$|\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|[ch]|cpp|cs|sh|sql|md|rst|txt|jsonl?|ya?ml|toml|ini|cfg|lock|mod|sum|log|csv|html|css|xml|png|pdf|com|org|net|io|dev)$/i;

const tokensIn = remembering(countTokens);

function isValue(word: string, standsAlone: boolean): boolean {
  if (/^[\d.]+$/.test(word)) return /\d{4}|\d\.\d+\.\d|\d\.\d\d/.test(word) && !word.endsWith("00");
  if (word.length < 5) return false;
  if (standsAlone || /[\d_.@]|\p{Ll}\p{Lu}/u.test(word)) return tokensIn(word) >= 2;
  // After a space, an ordinary word takes fewer.
  return !word.includes("-") && tokensIn(` ${word}`) >= 3;
}

export function listValues(text: string): string[] {
  return [...text.matchAll(WORD)].flatMap(({ 0: word, index }) => {
    const isSegment = text[index - 1] === "/" || text[index + word.length] === "/";
    const pieces = DOTTED_NAME.test(word) ? [word] : word.split(".");
    return pieces.filter((piece) => isValue(piece, isSegment || piece === text));
  });
}

/** Parts an argument into the lines that it quotes from a file, and the rest. */
function splitArgument(key: string, text: string): { quoted: string[]; rest: string } {
  if (OLD_TEXT_KEY.test(key)) return { quoted: text.split("\n"), rest: "" };
  // Some agents hand over a patch as a string inside a script.
  const source = text.includes("*** Begin Patch\\n") ? text.replaceAll("\\n", "\n") : text;
  const start = source.search(PATCH);
  if (start === -1) return { quoted: [], rest: text };
  const lines = source.slice(start).split("\n");
  const isQuoted = (line: string): boolean => /^(?: |-(?!--))/.test(line);
  return {
    quoted: lines.filter(isQuoted).map((line) => line.slice(1)),
    rest: [source.slice(0, start), ...lines.filter((line) => !isQuoted(line))].join("\n"),
  };
}

/** All that a reply's calls use. An agent without tools writes its command in a `bash` block. */
function listUses({ content, tool_calls }: ChatMessage, hasTools: boolean): Need[] {
  const inputs: unknown[] = hasTools
    ? (tool_calls ?? []).map((call): unknown => JSON.parse(call.function.arguments))
    : content
        .split("```bash")
        .slice(1, 2)
        .map((block) => block.split("```")[0]);
  return inputs.flatMap((input, call) => {
    const parts = leaves(input).map(({ key, text }) => splitArgument(key, text));
    const lines = parts
      .flatMap(({ quoted }) => quoted.map((line) => flatten(line).trim()))
      .filter((line) => line.length >= SHORTEST_LINE);
    const values = parts.flatMap(({ rest }) => listValues(flatten(rest)));
    const quoted = lines.join("\n");
    return [
      ...[...new Set(lines)].map((text): Need => ({ kind: "line", text, call })),
      ...[...new Set(values)]
        .filter((value) => !showsWord(quoted, value))
        .map((text): Need => ({ kind: "value", text, call })),
    ];
  });
}

export const shows = (text: string, need: Need): boolean =>
  need.kind === "line" ? text.includes(need.text) : showsWord(text, need.text);

/**
 * The needs of each turn: what its calls use that an earlier turn showed. `texts` are the turns as
 * shown, and `given` is what every request holds anyway.
 */
export function findNeeds(
  turns: readonly ChatMessage[],
  texts: readonly string[],
  given: string,
): Need[][] {
  const hasTools = turns.some(({ tool_calls }) => tool_calls);
  return turns.map((turn, index) =>
    turn.role === "assistant"
      ? listUses(turn, hasTools).filter(
          (need) =>
            !shows(given, need) && texts.slice(0, index).findLast((text) => shows(text, need)),
        )
      : [],
  );
}
