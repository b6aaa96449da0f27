// Small tokenizer.json files, with merges that are learned from a given text.

/** How ByteLevel spells each byte. */
const BYTE_CHARACTERS = [];
for (let byte = 0, spare = 256; byte < 256; byte++) {
  const isPrintable = /[!-~¡-¬®-ÿ]/.test(String.fromCharCode(byte));
  BYTE_CHARACTERS.push(String.fromCharCode(isPrintable ? byte : spare++));
}

const SAMPLE =
  "Hello the  street,    the seal's well!\r\n\n\t1990 019 中中あ éße Яя 😀😀 'll .-. AZ zest ▁a";

/** Joins pairs all over the sample, so that many merges cross the places where a pattern cuts. */
function learn(alphabet, symbols) {
  const tokens = new Set(alphabet);
  const merges = [];
  for (let round = 0; symbols.length > 6; round++) {
    const at = (round * 7) % (symbols.length - 1);
    const pair = symbols.slice(at, at + 2);
    merges.push(pair);
    tokens.add(pair.join(""));
    symbols = symbols.flatMap((symbol, index) =>
      index === at ? pair.join("") : index === at + 1 ? [] : symbol,
    );
  }
  return { vocab: Object.fromEntries([...tokens].map((token, id) => [token, id])), merges };
}

const EMPTY = { added_tokens: [], normalizer: null, pre_tokenizer: null, post_processor: null };

export const BYTE_LEVEL = { type: "ByteLevel", add_prefix_space: false, use_regex: false };

export function split(Regex, behavior = "Isolated", invert = false) {
  return { type: "Split", pattern: { Regex }, behavior, invert };
}

/** A vocabulary in bytes, whose pre-tokenizer is `steps` and then ByteLevel. */
export function byteLevelFile(steps = [], { model, ...rest } = {}) {
  const symbols = Array.from(new TextEncoder().encode(SAMPLE), (byte) => BYTE_CHARACTERS[byte]);
  return {
    ...EMPTY,
    pre_tokenizer: { type: "Sequence", pretokenizers: [...steps, BYTE_LEVEL] },
    decoder: BYTE_LEVEL,
    model: { type: "BPE", ...learn(BYTE_CHARACTERS, symbols), ...model },
    ...rest,
  };
}

/** A vocabulary in characters, with byte fallback. */
export function fallbackFile(rest = {}) {
  const symbols = [...SAMPLE.replaceAll(" ", "▁")];
  const bytes = BYTE_CHARACTERS.map(
    (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`,
  );
  const replace = (from, content) => ({ type: "Replace", pattern: { String: from }, content });
  return {
    ...EMPTY,
    normalizer: replace(" ", "▁"),
    decoder: {
      type: "Sequence",
      decoders: [replace("▁", " "), { type: "ByteFallback" }, { type: "Fuse" }],
    },
    model: { type: "BPE", byte_fallback: true, ...learn([...bytes, ...symbols], symbols) },
    ...rest,
  };
}
