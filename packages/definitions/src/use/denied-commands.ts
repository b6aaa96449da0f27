// A deny rule need only suspect a command, so it holds however the command is spelt.
import { matchesCommand, matchesWildcard } from "./commands.js";
import { toProgramName } from "./programs.js";
import type { Reading } from "./shell.js";

/** A command that names the rule's program more often than this is denied without a closer look. */
const MOST_STARTS = 50;
const SAME_OPTION = new Map([
  ["--force", "-f"],
  ["--recursive", "-r"],
  ["-R", "-r"],
]);

interface CommandRule {
  program: string;
  options: string[];
  operands: string[];
  /** Whether any further arguments may follow. */
  isOpen: boolean;
}

const isOption = (word: string): boolean => /^-./.test(word);
const toUsualSpelling = (option: string): string => SAME_OPTION.get(option) ?? option;
const splitLetters = (word: string): string[] =>
  [...(/^-([a-z]+)/i.exec(word)?.[1] ?? "")].map((letter) => `-${letter}`);
const withoutQuotes = (text: string): string =>
  text.replace(/\\\n|\$?["']|\\/g, "").replace(/[^\S\n]+/g, " ");

function parseCommandRule(pattern: string): CommandRule {
  const [program = "", ...words] = pattern.replace(/[: ]\*$/, "").split(" ");
  // `-rf` is two options, but `-exec` and `-delete` are one each.
  const isCluster = (word: string): boolean =>
    /^-[a-z]{2,4}$/i.test(word) && !/(.).?.?\1/.test(word);
  return {
    program: toProgramName(program),
    options: words
      .filter(isOption)
      .flatMap((word) => (isCluster(word) ? splitLetters(word) : word))
      .map(toUsualSpelling),
    operands: words.filter((word) => !isOption(word)),
    isOpen: pattern.endsWith("*"),
  };
}

/** Options count in any order and place: `git -C app push origin -f` is `git push --force`. */
function matchesArguments({ options, operands, isOpen }: CommandRule, words: string[]): boolean {
  const given = words
    .filter(isOption)
    .flatMap((word) => [word, word.split("=", 1)[0] ?? "", ...splitLetters(word)])
    .map(toUsualSpelling);
  if (!options.every((option) => given.some((word) => matchesWildcard(option, word)))) return false;

  let matched = 0;
  for (const [at, word] of words.entries()) {
    const wanted = operands[matched];
    if (wanted === undefined && (isOpen || options.length === 0)) return isOpen;
    if (isOption(word)) continue;
    const mayBeValue = wanted !== undefined && /^-[^=]+$/.test(words[at - 1] ?? "");
    if (wanted !== undefined && matchesWildcard(wanted, word)) matched++;
    else if (!mayBeValue) return false;
  }
  return matched === operands.length;
}

/** Whether the line may run what the pattern names. */
export function mayRun(pattern: string, { commands, scripts }: Reading): boolean {
  const plain = withoutQuotes(pattern);
  const rule = parseCommandRule(plain);
  // A rule such as `curl * | sh` or `* > /etc/*` speaks of more than one command's words.
  const spansCommands = /[;&|<>]/.test(plain);
  const texts = scripts
    .map(withoutQuotes)
    .flatMap((text) => (spansCommands ? [text, ...text.split(/[;\n()`]|&&|\|\|/)] : text));
  if (texts.some((text) => matchesCommand(plain, text.trim()))) return true;

  return commands.some(({ words, firstRunnable = Infinity }) => {
    const starts = [...words.entries()].filter(
      ([at, word]) =>
        (at === 0 || (at >= firstRunnable && !rule.program.startsWith("*"))) &&
        matchesWildcard(rule.program, toProgramName(word)),
    );
    if (starts.length > MOST_STARTS || matchesCommand(plain, words.join(" "))) return true;
    return starts.some(([at, word]) => {
      const rest = words.slice(at + 1);
      return (
        matchesArguments(rule, rest) ||
        matchesCommand(plain, [toProgramName(word), ...rest].join(" "))
      );
    });
  });
}
