// The one home of the arithmetic of limits, usage, overflow and retries.
import { createMeter, safeCount } from "@windrow/tokens";
import { ContextTooSmallError } from "../errors.js";
import type { Receipt } from "../receipt.js";
import { isInflated, looksCut, showsWindow, staysLevel, type LimitsState } from "./evidence.js";

/** The meter's prediction is close, but a miss costs a whole request. */
const MARGIN = 0.98;
/** The share of a refused request, or of a window with a reply of unknown length, to stay under. */
const AFTER_OVERFLOW = 0.85;
const OVERFLOW_RETRIES = 4;
/** A guess holds for this many answers, and four times as long each time that it is made again. */
const FIRST_GUESS_SPAN = 48;

/** What the caller knows, in the provider's tokens. */
export interface Bounds {
  /** A limit on the input alone. */
  maxTokens?: number | undefined;
  /** What the input and the reply may take together. */
  contextWindow?: number | undefined;
  maxOutputTokens?: number | undefined;
  /** Set where the caller cannot ask for a shorter reply than `maxOutputTokens`. */
  isReplyFixed?: boolean | undefined;
}

export interface Room {
  /** The most to count in a request, by the uncorrected counter. */
  budget: number;
  /** In the provider's tokens: the input's share, the reply's, and the whole window. */
  input: number;
  reply: number;
  window: number;
}

export interface Overflow {
  /** The refused request's size, by the uncorrected counter. */
  counted: number;
  /** The window and the request's size, where the server stated them. */
  limit?: number | undefined;
  requested?: number | undefined;
  /** Set where the server refused nothing, and only its usage suggests that it cut the prompt. */
  cut?: boolean | undefined;
}

export interface Limits {
  room: () => Room;
  /** What the provider would report for a request of `counted` tokens. */
  predict: (counted: number) => number;
  /** Call it after each answer. Returns a warning if the server seems to have cut the prompt. */
  reportUsage: (usage: {
    counted: number;
    /** How much of `counted` is plain text. Default: all of it. */
    text?: number | undefined;
    reported: number | null | undefined;
  }) => string | undefined;
  /** Returns whether to try again. Store the state either way. */
  reportOverflow: (overflow: Overflow) => boolean;
  /** Drops what was learned, because it left no room. Returns whether to try again. */
  forget: () => boolean;
  /** Drops a limit that is in doubt, unless it was just confirmed. Returns whether that gave room. */
  dropGuess: () => boolean;
  /** Restates a result of compacting to `room().budget` in the provider's tokens. */
  correct: {
    (receipt: Receipt): Receipt;
    (error: ContextTooSmallError): ContextTooSmallError;
  };
  state: () => LimitsState;
}

const positive = (value: number | null | undefined): number | undefined =>
  typeof value === "number" && value > 0 && value < Infinity ? value : undefined;

/** Learns how large a request may be from one model's usage reports and overflows. */
export function createLimits(bounds: Bounds, saved: LimitsState = {}): Limits {
  const { maxTokens = Infinity, contextWindow = Infinity, maxOutputTokens } = bounds;
  let { window, ceiling, guess, answered, overflows = 0, inflated, level } = saved;
  let meter = createMeter(safeCount, { state: saved.meter });

  function replyIn(size: number): number {
    if (maxOutputTokens === undefined) return 0;
    if (bounds.isReplyFixed) return Math.min(maxOutputTokens, Math.ceil(size / 2));
    const isAsClaimed = size === contextWindow && maxOutputTokens < size;
    return isAsClaimed ? maxOutputTokens : Math.min(maxOutputTokens, Math.ceil(size / 4));
  }

  /** Lowering the estimate spends its margin, so some is kept back. */
  function budgetFor(input: number): number {
    const budget = meter.budget(input);
    const isLowered = input === maxTokens && budget > input;
    return isLowered ? Math.max(input, meter.budget(input * MARGIN)) : budget;
  }

  function room(): Room {
    const size = Math.min(contextWindow, window ?? Infinity);
    const reply = replyIn(size);
    const share = maxOutputTokens === undefined ? AFTER_OVERFLOW : MARGIN;
    const input = Math.min(Math.floor((size - reply) * share), maxTokens);
    const budget = Math.min(budgetFor(input), ceiling ?? Infinity, Number.MAX_SAFE_INTEGER);
    return { budget: Math.max(1, budget), input, reply, window: size };
  }

  function startGuess(isWindow: boolean): void {
    if (guess?.left) {
      guess = { ...guess, isWindow: isWindow || guess.isWindow };
    } else {
      const span = guess ? guess.span * 4 : FIRST_GUESS_SPAN;
      guess = { span, left: span, isWindow };
    }
  }

  function liftGuess(): void {
    ceiling = undefined;
    if (guess?.isWindow) window = undefined;
  }

  function ageGuess(): void {
    if (!guess?.left) return;
    guess = { ...guess, left: guess.left - 1 };
    if (guess.left <= 0) liftGuess();
  }

  function dropGuess(): boolean {
    if (!guess?.left || overflows > 1) return false;
    const guessed = room().budget;
    liftGuess();
    guess = undefined;
    return room().budget > guessed;
  }

  const reportUsage: Limits["reportUsage"] = ({ counted, text, reported: given }) => {
    overflows = 0;
    ageGuess();
    const reported = positive(given);
    if (!reported) return undefined;
    const report = { counted, text, reported };
    const doubted = inflated;
    inflated = undefined;
    if (isInflated(report, meter.predict(counted), meter.state().reports)) {
      // Twice running, so believe the milder of the two.
      const isMilder = doubted && doubted.reported / doubted.counted < reported / counted;
      if (doubted) meter.observe(isMilder ? doubted : report);
      else inflated = report;
      return undefined;
    }
    meter.observe(report);
    answered = Math.max(answered ?? 0, reported);

    if (!level || !staysLevel(level, report)) level = report;
    const read = `The server reported ${reported} input tokens for a request of about ${counted}.`;
    if (showsWindow(level, report)) {
      window = Math.max(level.reported, reported);
      startGuess(true);
      return `${read} It cuts prompts that pass its window, so requests now stay within ${window} tokens.`;
    }
    return looksCut(report)
      ? `${read} It may have cut the prompt to fit its window, or the report left out cached tokens.`
      : undefined;
  };

  function reportOverflow({ counted, cut, ...stated }: Overflow): boolean {
    if (++overflows > OVERFLOW_RETRIES) {
      // Smaller requests led to no answer, so size may not have been the cause.
      [overflows, ceiling] = [0, undefined];
      return false;
    }
    const largest = answered ?? 0;
    // One low report may be a fluke, as may the refusal of far less than the server has taken.
    const isOdd = cut ? !guess : meter.predict(counted) < largest / 2;
    // Asking again is cheaper than compacting.
    if (isOdd && overflows === 1) return true;
    answered = undefined;

    const [limit, requested] = [positive(stated.limit), positive(stated.requested)];
    const before = room();
    const wasProbe = guess?.left === 0 && !limit;
    if (maxOutputTokens !== undefined && requested) {
      // Some servers count the reply's room in `requested`, and do not say so.
      const least = requested - (bounds.isReplyFixed ? maxOutputTokens : before.reply);
      if (least > meter.predict(counted)) meter.observe({ counted, reported: least });
    }
    window = limit ?? window;
    // A window smaller than a request that was answered may have been another server's.
    const isDoubtful = !!cut || largest > (limit ?? Infinity);
    if (isDoubtful || !limit) startGuess(isDoubtful);
    else if (overflows === 1 || !guess?.isWindow) guess = undefined;

    const after = room();
    const isShorter = !bounds.isReplyFixed && after.reply < before.reply;
    if (maxOutputTokens === undefined) {
      const share = limit ? Math.min(1, limit / (requested ?? meter.predict(counted))) : 1;
      ceiling = Math.floor(counted * share * AFTER_OVERFLOW);
    } else if (after.budget >= counted && !isShorter) {
      ceiling = Math.floor(counted * AFTER_OVERFLOW);
    }
    // A large step may have taken the probe far past the limit, so go back to what is known to work.
    if (wasProbe && ceiling)
      ceiling = Math.min(ceiling, Math.max(meter.budget(largest), Math.floor(counted / 2)));
    return true;
  }

  function forget(): boolean {
    const learned = room().budget;
    // Refused twice running, the request really is too large.
    const isConfirmed = overflows > 1;
    window = ceiling = guess = answered = inflated = level = undefined;
    meter = createMeter(safeCount);
    const isWorthTrying = !isConfirmed && room().budget > learned;
    if (!isWorthTrying) overflows = 0;
    return isWorthTrying;
  }

  const scaled = (tokens: number): number => meter.predict(tokens) - meter.predict(0);

  function correct(result: Receipt | ContextTooSmallError): Receipt | ContextTooSmallError {
    const { input } = room();
    const limit = result.maxTokens < budgetFor(input) ? meter.predict(result.maxTokens) : input;
    if (ContextTooSmallError.isInstance(result)) {
      const { system, tools, pins, newestStep, framing } = result.tokens;
      return new ContextTooSmallError(limit, {
        system: scaled(system),
        tools: scaled(tools),
        pins: scaled(pins),
        newestStep: scaled(newestStep),
        framing: meter.predict(framing),
      });
    }
    const stages = structuredClone(result.stages);
    for (const stage of Object.values(stages)) stage.tokens = scaled(stage.tokens);
    return {
      ...result,
      stages,
      maxTokens: limit,
      tokensBefore: meter.predict(result.tokensBefore),
      tokensAfter: meter.predict(result.tokensAfter),
    };
  }

  return {
    room,
    predict: (counted) => meter.predict(counted),
    reportUsage,
    reportOverflow,
    forget,
    dropGuess,
    correct: correct as Limits["correct"],
    state: () => ({
      meter: meter.state(),
      window,
      ceiling,
      guess,
      answered,
      overflows,
      inflated,
      level,
    }),
  };
}
