// Where JSON text goes wrong, and how, from what the parser says of it.

function statedOffset(json: string, { message }: SyntaxError): number | undefined {
  if (message.startsWith("Unexpected end")) return json.length;
  const position = / at position (\d+)(?: \(line \d+ column \d+\))?$/.exec(message)?.[1];
  return position === undefined ? undefined : Number(position);
}

/** Whether the text is valid JSON, or the start of some. */
export function couldContinue(json: string): boolean {
  try {
    JSON.parse(json);
    return true;
  } catch (error) {
    return isCutOff(json, error as SyntaxError);
  }
}

export function isCutOff(json: string, error: SyntaxError): boolean {
  return (statedOffset(json, error) ?? 0) >= json.length;
}

/** V8 states no position for an unexpected token: find the first line that brings it on. */
export function faultOffset(json: string, error: SyntaxError): number {
  const stated = statedOffset(json, error);
  if (stated !== undefined) return stated;
  let [sound, broken] = [0, json.length];
  while (json.slice(sound, broken - 1).includes("\n")) {
    const middle = (sound + broken) >>> 1;
    if (couldContinue(json.slice(0, middle))) sound = middle;
    else broken = middle;
  }
  return sound;
}

/** The parser's own words, without the stretch of conversation that it quotes. */
export function describeFault(json: string, error: SyntaxError): string {
  if (isCutOff(json, error)) return "it is cut off";
  const [words = ""] = error.message.split(/(?: in JSON)? at position \d|, (?:\.\.\.)?"/);
  return words.charAt(0).toLowerCase() + words.slice(1);
}
