// Added tokens, such as `<|im_end|>`, are taken out of the text before anything is merged.
import * as file from "./file.js";

export interface AddedToken {
  id: number;
  content: string;
  /** Whether it is looked for in the normalized text, and not in the original. */
  normalized: boolean;
  /** Whether it takes the white space before it, and after it. */
  lstrip: boolean;
  rstrip: boolean;
}

/** Each is a node of a tree, and so takes far more memory than a character of the vocabulary. */
const MAX_CHARACTERS = 1_000_000;

export function readAddedTokens(part: unknown): AddedToken[] {
  let characters = 0;
  return file.readList(part ?? [], "added_tokens", file.MAX_TOKENS).map((value, index) => {
    const place = `added_tokens[${index}]`;
    const fields = file.readFields(value, place);
    const flag = (key: string, byDefault?: boolean): boolean =>
      file.readFlag(fields[key], `${place}.${key}`, byDefault);
    const content = file.readString(fields.content, `${place}.content`);
    if (content === "") throw file.invalid(`${place}.content`, "some text", content);
    if (!file.isId(fields.id)) throw file.invalidId(`${place}.id`, fields.id);
    if (flag("single_word")) throw file.unsupported(place, "single_word");
    if ((characters += content.length) > MAX_CHARACTERS) {
      throw file.unsupported("added_tokens", `more than ${MAX_CHARACTERS} characters in all`);
    }
    return {
      id: fields.id,
      content,
      normalized: flag("normalized", !flag("special")),
      lstrip: flag("lstrip"),
      rstrip: flag("rstrip"),
    };
  });
}

/** `isFirst` says whether nothing came before the text. */
export type TextSink = (text: string, isFirst: boolean) => void;

interface Node {
  token?: AddedToken;
  next?: Map<number, Node>;
}

function buildTree(tokens: AddedToken[]): Node {
  const root: Node = {};
  for (const token of tokens) {
    let node = root;
    for (let at = 0; at < token.content.length; at++) {
      const unit = token.content.charCodeAt(at);
      node.next ??= new Map();
      if (!node.next.has(unit)) node.next.set(unit, {});
      node = node.next.get(unit)!;
    }
    node.token = token;
  }
  return root;
}

/** Passes on each token that a text spells, the longest at each place, and the text between them. */
export function extractTokens(
  tokens: AddedToken[],
  onToken: (id: number) => void,
  onText: TextSink,
): TextSink {
  const root = buildTree(tokens);
  if (!root.next) return onText;
  const firstUnits = [...root.next.keys()].map(
    (unit) => `\\u${unit.toString(16).padStart(4, "0")}`,
  );
  const candidate = new RegExp(`[${firstUnits.join("")}]`, "g");

  function longestAt(text: string, start: number): AddedToken | undefined {
    let token: AddedToken | undefined;
    for (let at = start, node: Node | undefined = root; node; at++) {
      token = node.token ?? token;
      node = at < text.length ? node.next?.get(text.charCodeAt(at)) : undefined;
    }
    return token;
  }

  return (text, isFirst) => {
    let done = 0;
    let previous: AddedToken | undefined;
    function passText(end: number, next?: AddedToken): void {
      let between = text.slice(done, end);
      if (previous?.rstrip) between = between.trimStart();
      if (next?.lstrip) between = between.trimEnd();
      if (between !== "") onText(between, isFirst && done === 0);
    }

    for (candidate.lastIndex = 0; candidate.test(text);) {
      const start = candidate.lastIndex - 1;
      const token = longestAt(text, start);
      if (!token) continue;
      passText(start, token);
      onToken(token.id);
      candidate.lastIndex = done = start + token.content.length;
      previous = token;
    }
    passText(text.length);
  };
}
