import { invalidArgument } from "./errors.js";

export interface ImageSize {
  width: number;
  height: number;
}

type Formula = (long: number, short: number) => number;

/** OpenAI's older models: fit 2048², bring the short side down to 768, and count 512 px tiles. */
function tiles(base: number, perTile: number): Formula {
  return (long, short) => {
    const scale = Math.min(1, 2048 / long, 768 / short);
    const across = (side: number): number => Math.ceil(Math.max(1, Math.round(side * scale)) / 512);
    return base + perTile * across(long) * across(short);
  };
}

/** OpenAI's newer models: 32 px patches, shrunk to `budget` so that one side is whole patches. */
function patches(budget: number, percent: number): Formula {
  return (long, short) => {
    let count = Math.ceil(long / 32) * Math.ceil(short / 32);
    if (count > budget) {
      const columns = Math.floor(Math.sqrt((budget * long) / short));
      const rows = Math.max(1, Math.floor(Math.sqrt((budget * short) / long)));
      count =
        columns * short <= rows * long
          ? columns * Math.ceil((columns * short) / long)
          : rows * Math.ceil((rows * long) / short);
    }
    return Math.ceil((Math.min(count, budget) * percent) / 100);
  };
}

/** Claude: 28 px patches, at the largest size that keeps within both limits. */
function claudePatches(maxSide: number, maxTokens: number): Formula {
  return (long, short) => {
    for (let side = Math.min(long, maxSide); ; side--) {
      const other = Math.max(1, Math.round((side * short) / long));
      const count = Math.ceil(side / 28) * Math.ceil(other / 28);
      if (count <= maxTokens) return count;
    }
  };
}

const gemini2Tiles: Formula = (long, short) => {
  if (long <= 384) return 258;
  const unit = Math.max(1, Math.floor(short / 1.5));
  return 258 * Math.ceil(long / unit) * Math.ceil(short / unit);
};

const FORMULAS = {
  openai: patches(Infinity, 120),
  // The image is first fitted into 512 px a side.
  "openai-low": patches(256, 120),
  "openai-high": patches(2500, 120),
  "gpt-5.5": patches(10_000, 120),
  "gpt-5.2": patches(6144, 120),
  "gpt-4.1-mini": patches(6144, 162),
  "gpt-5": tiles(70, 140),
  "gpt-5-low": () => 70,
  "gpt-4o": tiles(85, 170),
  "gpt-4o-low": () => 85,
  "gpt-4o-mini": tiles(2833, 5667),
  "gpt-4o-mini-low": () => 2833,
  anthropic: claudePatches(2576, 4784),
  "claude-4.6": claudePatches(1568, 1568),
  gemini: () => 1120,
  "gemini-low": () => 280,
  "gemini-medium": () => 560,
  "gemini-ultra": () => 2240,
  "gemini-2": gemini2Tiles,
} satisfies Record<string, Formula>;

/** A provider's name means its current models at their default detail. */
export type ImageFamily = keyof typeof FORMULAS;

/** The input tokens of one image, by the provider's published formula. */
export function imageTokens({ width, height }: ImageSize, family: ImageFamily): number {
  for (const [name, side] of Object.entries({ width, height })) {
    if (!Number.isFinite(side) || side <= 0) throw invalidArgument(name, "a positive number", side);
  }
  if (!Object.hasOwn(FORMULAS, family)) {
    throw invalidArgument("family", `one of ${Object.keys(FORMULAS).join(", ")}`, family);
  }
  return FORMULAS[family](Math.ceil(Math.max(width, height)), Math.ceil(Math.min(width, height)));
}
