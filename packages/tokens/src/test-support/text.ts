import fc from "fast-check";

/** Fragments at which the cutting of text into pieces, or into characters, can go wrong. */
// prettier-ignore
export const ATOMS = [
  ..."aszetmdrvlAZSETMDRVLſKǅʰéÉßяЯ中あ한กकא019²٣Ⅷ'’/.,!-_\"\\\0\x1c\x7f",
  ..." \t\n\r\v\f\x85\xa0\u2003\u2028\u3000\u180e\u200b\ufeff\ufffd",
  "\u0301", "\u093e", "\u20e3", "\u{e0100}", "\ud800", "\udc00", "\udbff", "𝐀", "𝐚", "𠀀", "𝟙",
  "😀", "👍🏽", "👩‍👩‍👧", "🇫🇷", "❤️", "'s", "'RE", "'ll", "'Ve", "\r\n", "  ", "    ", " the", "Hello",
  "<|endoftext|>",
  // A letter that is new in Unicode 16, and one that is new in 17.
  "\u{10d50}", "\u{323b0}",
];

const codePoint = (max) => fc.integer({ min: 0, max }).map((code) => String.fromCodePoint(code));

/** Text of every script, with lone surrogates and combining marks. */
export const anyText = fc.string({
  unit: fc.oneof(
    { arbitrary: fc.constantFrom(...ATOMS), weight: 12 },
    codePoint(0x7f),
    codePoint(0x3000),
    codePoint(0x1ffff),
    codePoint(0x10ffff),
  ),
  maxLength: 60,
  size: "max",
});
