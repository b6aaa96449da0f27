// Text that nests, such as YAML or XML, as lines that each stand under the one that holds them.
const LINE_LENGTH = 320;
const MOST_DEPTH = 8;
const OPENS = /^<[A-Za-z][^<>]{0,200}(?<!\/)>$/;
const CLOSES = /^<\/[\w:.-]{1,80}>$/;
const FIELD = /^(?:[\w -]{1,60}: \S|<[\w:.-]{1,60}>[^<])/;

interface Item {
  text: string;
  /** Its indent, or the number of tags around it. */
  level: number;
  inner: Item[];
}

function itemsIn(text: string): Item[] {
  const root: Item = { text: "", level: -1, inner: [] };
  const path = [root];
  const isTagged = text.trimStart().startsWith("<");
  let tags = 0;
  for (const line of text.split("\n")) {
    const own = line.trim();
    if (isTagged && CLOSES.test(own)) tags = Math.max(0, tags - 1);
    else if (own !== "") {
      const level = isTagged ? tags : line.length - line.trimStart().length;
      while (path.length > MOST_DEPTH || (path.at(-1)?.level ?? -1) >= level) path.pop();
      const item = { text: own, level, inner: [] };
      path.at(-1)?.inner.push(item);
      path.push(item);
      if (isTagged && OPENS.test(own)) tags++;
    }
  }
  return root.inner;
}

/** A small record is one line, so that its fields stay or go with its name. */
export function outlineLines(text: string): string[] {
  const lines: string[] = [];
  function add({ text: own, inner }: Item, indent: string): void {
    const isRecord = inner.every((item) => item.inner.length === 0 && FIELD.test(item.text));
    const whole = isRecord ? [own, ...inner.map((item) => item.text)].join(" ⏎ ") : own;
    const isWhole = isRecord && whole.length <= LINE_LENGTH;
    lines.push(indent + (isWhole ? whole : own));
    if (!isWhole) for (const item of inner) add(item, `${indent} `);
  }
  for (const item of itemsIn(text)) add(item, "");
  return lines;
}
