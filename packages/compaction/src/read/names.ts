// What the English words in a tool's name, and in the keys of its input, say about a call.
import { memoized, wordsOf } from "../text.js";

const WRITE_VERB =
  /^(?:write|edit|multiedit|create|replace|patch|insert|append|save|update|modify)$/;
const ACT_VERB =
  /^(?:send|post|set|add|delete|remove|cancel|submit|issue|apply|process|book|pay|charge|close|move|run|execute|upload)$/;
const READ_VERB = /^(?:read|view|cat|open|show|load|get)$/;
const LOOK_VERB =
  /^(?:get|list|ls|search|find|look|lookup|read|fetch|view|show|check|describe|inspect|retrieve|recall|wait|poll)$/;
const SHELL_WORD = /^(?:bash|shell|z?sh|powershell|pwsh|terminal)$/;
const RUN_WORD = /^(?:run|exec|execute|command|cmd)$/;

export type Verbs = Record<
  "reads" | "writes" | "acts" | "looks" | "searches" | "runs" | "isShell" | "loadsSkill",
  boolean
> & { words: readonly string[] };

/** The first verb decides: `get_refund` looks, but `create_search_index` and `check_in` act. */
function onlyLooks(words: readonly string[]): boolean {
  const acts = (word = ""): boolean => WRITE_VERB.test(word) || ACT_VERB.test(word);
  const first = words.findIndex((word) => LOOK_VERB.test(word) || acts(word));
  const [verb = "", next = ""] = first === -1 ? [] : words.slice(first);
  if (verb === "check" && /^(?:in|out)$/.test(next)) return false;
  const goesOnToAct = words.some((word, at) => /^(?:or|and)$/.test(word) && acts(words[at + 1]));
  return LOOK_VERB.test(verb) && !goesOnToAct;
}

export const verbsOf = memoized((name): Verbs => {
  // Only the tool's own name says what it does: a server's prefix does not.
  const words = wordsOf(name.split("__").at(-1) ?? name);
  const has = (pattern: RegExp): boolean => words.some((word) => pattern.test(word));
  return {
    words,
    reads: has(READ_VERB),
    writes: has(WRITE_VERB),
    acts: has(ACT_VERB),
    looks: onlyLooks(words),
    searches: has(/^(?:grep|glob)$/),
    runs: has(SHELL_WORD) || has(RUN_WORD),
    isShell: has(SHELL_WORD),
    loadsSkill: has(/^skill$/),
  };
});

const KEYS = {
  path: /^(?:\w*_)?(?:file_?)?(?:paths?|files?|filenames?|file_name)$/,
  command: /^(?:(?:(?:shell|bash)_)?(?:cmd|commands?|command_?line)|argv)$/,
  script: /^(?:script|code)$/,
  patch: /^(?:patch|diff)(?:_text)?$/,
  edit: /^(?:(?:old|new)_?(?:str|string|text|source)|edits|file_text)$/,
  pattern: /^(?:pattern|regex|glob)$/,
};

export type Meaning = keyof typeof KEYS;

export const meaningOf = memoized((key) => {
  const words = wordsOf(key).join("_");
  return (Object.keys(KEYS) as Meaning[]).find((meaning) => KEYS[meaning].test(words));
});
