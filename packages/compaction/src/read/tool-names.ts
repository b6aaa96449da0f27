// What the words in a tool's name, and in the keys of its input, suggest. The caller's word outranks it.
import { memoized, wordsOf } from "../text.js";

const WORDS = {
  overwrites: /^(?:write|create|save|overwrite)$/,
  edits: /^(?:edit|multiedit|replace|patch|insert|append|update|modify|undo)$/,
  removes: /^(?:delete|remove|rm)$/,
  moves: /^(?:move|rename|mv)$/,
  acts: /^(?:send|post|set|add|delete|remove|cancel|submit|issue|apply|process|book|pay|charge|close|move|run|execute|upload)$/,
  reads: /^(?:read|view|cat|open|show|load|get)$/,
  looks:
    /^(?:get|list|ls|search|find|look|lookup|read|fetch|view|show|check|describe|inspect|retrieve|recall|wait|poll|grep|glob|visit|browse|calculate|snapshot|screenshot)$/,
  isShell: /^(?:bash|shell|z?sh|powershell|pwsh|terminal)$/,
  runs: /^(?:run|exec|execute|command|cmd)$/,
  polls: /^(?:stdin|output|wait|poll|status)$/,
  stops: /^(?:kill|stop|cancel|terminate)$/,
  loadsSkill: /^skill$/,
  delegates: /^(?:agent|subagent|delegate|task)$/,
  speaks: /^(?:think|finish|completion)$/,
};
/** Words that name no other thing than a file, so `create_file` writes one and `create_refund` does not. */
const FILE_WORD =
  /^(?:files?|to|in|or|str|string|text|contents?|lines?|editor|based|tool|multi|multiple|many|notebook|diff|apply|search|fs|filesystem|local|new|block|\d*)$/;

export type Hints = Record<keyof typeof WORDS | "isAboutFiles" | "isAboutUser", boolean> & {
  words: readonly string[];
};

const changes = (word = ""): boolean =>
  WORDS.overwrites.test(word) || WORDS.edits.test(word) || WORDS.acts.test(word);

/** The first verb decides: `get_refund` looks, but `create_search_index` and `check_in` act. */
function onlyLooks(words: readonly string[]): boolean {
  const first = words.findIndex((word) => WORDS.looks.test(word) || changes(word));
  const [verb = "", next = ""] = first === -1 ? [] : words.slice(first);
  if (verb === "check" && /^(?:in|out)$/.test(next)) return false;
  const goesOnToAct = words.some((word, at) => /^(?:or|and)$/.test(word) && changes(words[at + 1]));
  return WORDS.looks.test(verb) && !goesOnToAct;
}

export const hintsIn = memoized((name): Hints => {
  // Only the tool's own name says what it does: a server's prefix does not.
  const words = wordsOf(name.split(/__|[.:/]/).at(-1) ?? name);
  const found = Object.entries(WORDS).map(([hint, pattern]) => [
    hint,
    words.some((word) => pattern.test(word)),
  ]);
  const isFileVerb = (word: string): boolean =>
    WORDS.overwrites.test(word) || WORDS.edits.test(word) || WORDS.reads.test(word);
  return {
    ...(Object.fromEntries(found) as Record<keyof typeof WORDS, boolean>),
    words,
    looks: onlyLooks(words),
    isAboutFiles:
      /^files?$/.test(words.at(-1) ?? "") ||
      words.every((word) => FILE_WORD.test(word) || isFileVerb(word)),
    isAboutUser:
      /^(?:(?:ask|request|get)_(?:user|human|followup)(?:_(?:questions?|input))?|ask(?:_questions?)?|question|human(?:_input)?|clarify|plan_mode_respond)$/.test(
        words.join("_"),
      ) && words.join("_") !== "get_user",
  };
});

const KEYS = {
  path: /^(?:(?:absolute|relative|target|notebook)_)?(?:file_?)?(?:paths?|files?|filenames?|file_name)$/,
  source: /^(?:source|src|from|old)(?:_path)?$/,
  target: /^(?:destination|dest|dst|to|new)(?:_path)?$/,
  command: /^(?:(?:(?:shell|bash)_)?(?:cmd|commands?|command_?line)|argv)$/,
  script: /^(?:script|code)$/,
  patch: /^(?:patch|diff)(?:_text)?$/,
  folder: /^(?:workdir|cwd|dir_path|(?:working_)?dir(?:ectory)?)$/,
  query: /^(?:sql|query|statement|sql_query)$/,
  range: /^(?:offset|limit|view_range|(?:start|end)_line\w*|line_\w+|lines|head|tail|pages?)$/,
  tool: /^tool(?:_name)?$/,
  input: /^(?:params|parameters|arguments|args|input)$/,
};

export type KeyMeaning = keyof typeof KEYS;

export const keyMeaning = memoized((key) => {
  const words = wordsOf(key).join("_");
  return (Object.keys(KEYS) as KeyMeaning[]).find((meaning) => KEYS[meaning].test(words));
});
