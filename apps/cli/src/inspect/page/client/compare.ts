/** A stretch of text, and the element that marks it: `del` for cut out, `ins` for put in. */
export interface Piece {
  text: string;
  tag?: "del" | "ins";
}

/** The original and what was sent, as one text. What was sent is stretches of it, in order, and notes. */
export function compareTexts(original: string, sent: string): Piece[] {
  /** A shorter line, such as a lone bracket, may be found anywhere. */
  const TELLING = 8;
  const pieces: Piece[] = [];
  function add(text: string, tag?: Piece["tag"]): void {
    const last = pieces.at(-1);
    if (last && last.tag === tag) last.text += text;
    else if (text) pieces.push(tag ? { text, tag } : { text });
  }

  const shorter = Math.min(original.length, sent.length);
  let [head, tail] = [0, 0];
  while (head < shorter && original[head] === sent[head]) head++;
  while (head + tail < shorter && original.at(-1 - tail) === sent.at(-1 - tail)) tail++;
  // A note may begin or end as the text does, by chance.
  if (head < TELLING && head < sent.length) head = 0;
  if (tail < TELLING) tail = 0;
  const middle = original.slice(head, original.length - tail);

  add(original.slice(0, head));
  let position = 0;
  const stretches = sent
    .slice(head, sent.length - tail)
    .split(/(\\?\n|\\n|\[windrow[^\]\n]{1,300}\])/);
  for (const stretch of stretches) {
    if (!stretch) continue;
    // An excerpt of a file leaves out the numbers of its lines.
    const [number = ""] = /^ *\d+[→\t]/.exec(middle.slice(position, position + 12)) ?? [];
    const next = [position, position + number.length].find((at) => middle.startsWith(stretch, at));
    const at =
      (pieces.at(-1)?.tag === "ins" ? undefined : next) ??
      (stretch.length < TELLING ? -1 : middle.indexOf(stretch, position));
    if (at < 0) {
      add(stretch, "ins");
    } else {
      add(middle.slice(position, at), "del");
      add(stretch);
      position = at + stretch.length;
    }
  }
  add(middle.slice(position), "del");
  add(original.slice(original.length - tail));
  return pieces;
}
