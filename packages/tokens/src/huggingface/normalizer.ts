import {
  readFlag,
  readReplace,
  readSteps,
  readString,
  unsupportedStep,
  type Step,
} from "./file.js";

export type Rewrite = (text: string) => string;

function readStep(step: Step): Rewrite {
  const { type, fields, place } = step;
  switch (type) {
    case "NFC":
    case "NFD":
    case "NFKC":
    case "NFKD":
      return (text) => text.normalize(type);
    case "Lowercase":
      return (text) => text.toLowerCase();
    case "Replace":
      return readReplace(step);
    case "Prepend": {
      const prefix = readString(fields.prepend, `${place}.prepend`);
      return (text) => text && prefix + text;
    }
    case "Strip": {
      const left = readFlag(fields.strip_left, `${place}.strip_left`);
      const right = readFlag(fields.strip_right, `${place}.strip_right`);
      return (text) => {
        const rest = left ? text.trimStart() : text;
        return right ? rest.trimEnd() : rest;
      };
    }
    default:
      throw unsupportedStep(step);
  }
}

export function readNormalizer(part: unknown): Rewrite {
  const steps = readSteps(part, "normalizer", "normalizers").map(readStep);
  return (text) => steps.reduce((result, step) => step(result), text);
}
