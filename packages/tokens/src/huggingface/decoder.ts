import { readReplace, readSteps, readString, unsupportedStep, type Step } from "./file.js";
import type { Rewrite } from "./normalizer.js";

function readStep(step: Step): Rewrite {
  const { type, fields, place } = step;
  switch (type) {
    // Joining the tokens' bytes has done the work of these.
    case "ByteLevel":
    case "ByteFallback":
    case "Fuse":
      return (text) => text;
    case "Replace":
      return readReplace(step);
    case "Strip": {
      const content = readString(fields.content, `${place}.content`);
      const [atStart, atEnd] = [Number(fields.start), Number(fields.stop)];
      return (text) => {
        let [start, end] = [0, text.length];
        while (start < atStart && text[start] === content) start++;
        while (text.length - end < atEnd && text[end - 1] === content) end--;
        return text.slice(start, end);
      };
    }
    case "Metaspace": {
      const space = readString(fields.replacement ?? "▁", `${place}.replacement`);
      const prepends = fields.prepend_scheme !== "never" && fields.add_prefix_space !== false;
      return (text) =>
        text.replaceAll(space, " ").slice(prepends && text.startsWith(space) ? 1 : 0);
    }
    default:
      throw unsupportedStep(step);
  }
}

/** What the decoder does to the text that the tokens spell. */
export function readDecoder(part: unknown): Rewrite {
  const steps = readSteps(part, "decoder", "decoders").map(readStep);
  return (text) => steps.reduce((result, step) => step(result), text);
}
