// The whole policy. Worth has no unit: what is kept is what has the most of it for each token.
// A weight named `perToken` is worth for each token of a text, and `fades` is the number of steps
// after which something is worth half as much.

/** Shares of the aim, which is what a compaction sets out to fill. */
export const SHARES = {
  /** The newest step is clipped beyond this. */
  newestStep: 0.65,
  /** The newest turns, which stay as they are. */
  newestTurns: 0.14,
  /** More stay beside a summary, which is written from an earlier request that did not show them. */
  newestTurnsWithSummary: 0.25,
  /** Nothing is folded while all the turns, with their results masked, take no more than this. */
  maskedTurns: 0.5,
  /** What the recap gets even behind a large newest step: that step passes, but what is lost is lost. */
  recap: 0.4,
  summary: 0.25,
  /** System messages in mid-conversation. */
  instructions: 0.125,
  /** How far from the aim towards the limit the result may go, to keep what binds the agent. */
  stretch: 0.5,
};

/**
 * Pools keep one kind of thing from crowding out the others. Until a pool has its `share` of the
 * budget, its pieces count `first` times. After that only `beyond` of their own worth is left. A pool
 * may take the result past the aim until it has the share `stretches` of the stretched budget. With
 * `after`, its share is of the budget past that many tokens, so a small one goes to the work in hand.
 * With `least`, its share is at least that many tokens.
 */
const pools = {
  binding: { share: 0.6, first: 10, beyond: 0.5, stretches: 1 },
  /** The least that shows a request, so that each is shortened before any goes. */
  firstWords: { share: 0.2, least: 220, first: 1000, beyond: 1, stretches: 0.4 },
  /** The opening of each of the user's messages, where the agent works and where it only talks. */
  requests: { share: 0.1, least: 100, first: 100, beyond: 1, stretches: 0.1 },
  talk: { share: 0.7, first: 1, beyond: 0.03, stretches: 0 },
  /** What follows those openings. */
  longMessages: { share: 0.1, first: 5, beyond: 0.1, stretches: 0 },
  /** What the agent has found and reported, without which the rest cannot be followed. */
  findings: { share: 0.29, after: 1500, first: 50, beyond: 1, stretches: 0 },
  /** The text of files that it read or wrote in the last `justSeen.steps`. */
  inHand: { share: 0.5, first: 8, beyond: 1, stretches: 0 },
  changedFiles: { share: 0.15, least: 120, first: 200, beyond: 1, stretches: 0.25 },
  /** What the agent did through tools other than a shell. */
  actions: { share: 0.4, first: 200, beyond: 1, stretches: 0 },
  /** Commits, pushes and the work of sub-agents. */
  deeds: { share: 0.05, least: 100, first: 30, beyond: 1, stretches: 0 },
  /** Those that are not known to be mended. */
  errors: { share: 0.1, after: 5000, least: 120, first: 20, beyond: 1, stretches: 0 },
  /** Receipts, and the records that look-ups gave. Where there are no files, this is what the agent works on. */
  records: { share: 0.7, first: 100, beyond: 1, stretches: 0 },
  /** Old commands are the first thing to do without. */
  commands: { share: 0.35, after: 7000, first: 20, beyond: 0.1, stretches: 0 },
  lists: { share: 0.1, first: 20, beyond: 0.1, stretches: 0 },
};

export const POOLS: Record<
  keyof typeof pools,
  typeof pools.lists & { after?: number; least?: number }
> = pools;

export const WEIGHTS = {
  /** Below this worth for each token, the room goes to the newest turns instead. */
  least: 0.02,

  /** The open, first and latest requests, an accepted plan, open to-dos and running jobs. */
  binding: { perToken: 20, latest: 3 },
  user: {
    perToken: 2,
    fades: 1000,
    /** Beside that, and alone where the conversation is talk and not work. */
    inTalk: 0.03,
    /** For "go on" and "thanks". */
    empty: 0.4,
    /** For each rare word of a rule or a correction, even where other text has that word. */
    rule: 1,
    /** Text this many tokens from both ends of a message is worth half: it is likely to be pasted. */
    depth: 600,
  },
  /** An offer that the user accepted or declined. */
  offer: { perToken: 1 },
  /** What the assistant says at the end of a turn that did work, and a sub-agent's report. */
  report: { perToken: 0.5, fades: 300, depth: 250 },
  /** What it says between calls. */
  remark: { perToken: 0.15, fades: 30 },
  /** Anything said or returned just now, whatever it is. */
  fresh: { perToken: 1.5, fades: 1 },
  notice: { perToken: 0.1, fades: 20, depth: 40 },
  repeat: 0.05,
  /** The opening of a long message counts this many times, so that each is shortened before any goes. */
  opening: 2,

  action: { each: 60, fades: 200, inFull: 0.6, perToken: 1, depth: 150, receiptLines: 12 },
  error: { each: 30, fades: 150, mended: 0.3 },
  /** One that has only just happened is likely to be the work in hand. */
  newError: { each: 300, fades: 10 },
  command: { each: 20, fades: 200 },
  /** The last line that a command printed. */
  conclusion: { each: 4, fades: 10 },
  /** One that was running long ago has probably ended. */
  job: { fades: 40 },
  lookup: { each: 4, fades: 20 },
  /** Each excerpt of a result or a file asks something of the reader, and is worth that much less. */
  line: { clutter: 1.5, closely: 20 },
  changedFile: 25,
  readFile: { each: 12, fades: 200 },
  skill: 30,
  finishedTodo: 5,

  fileText: {
    perToken: 0.85,
    often: 0.7,
    /** How much it counts when a line was last seen, beside when its file was last touched. */
    lineAge: 0.6,
    /** An edit counts as this many reads. */
    edit: 3,
    fades: 60,
    /** A name counts this many times in a line that opens a block near the margin, as a definition does. */
    outline: 4,
    /** Lines that came with more than this many others were looked at less closely. */
    closely: 40,
    focus: 0.2,
  },

  /** An agent reads a file in order to edit it soon, however little it has used that file so far. */
  justSeen: { perToken: 7, fades: 10, steps: 6 },

  /** A name, id or path, by how often and how lately it came up. */
  name: {
    each: 34,
    fades: 25,
    often: 0.75,
    number: 0.15,
    plainWord: 0.2,
    mentioned: 0.85,
    inOneLine: 16,
  },
  mention: {
    user: 1,
    call: 1,
    assistant: 0.6,
    written: 0.7,
    script: 0.4,
    result: 0.5,
    printed: 0.08,
    read: 0.1,
    recapped: 0.3,
  },

  /** A line of a file or a result, for each name or word that it shares with what was just said. */
  topic: { name: 3, word: 1, inRecord: 5, fades: 4, often: 0.5, shared: 0.5 },

  /** A word that no other text has. One that more texts have is worth less, by this power. */
  word: { each: 0.5, rarity: 3 },
  /** What a word is worth in each one's mouth. */
  voice: { user: 3.5, assistant: 1, document: 1, script: 0.4, tool: 0.1 },
};

export function faded(age: number, { fades }: { fades: number }): number {
  return 1 / (1 + Math.max(0, age) / fades);
}
