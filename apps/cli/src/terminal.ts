import picocolors from "picocolors";

export type Colors = ReturnType<typeof picocolors.createColors>;

/** Colour on a terminal that wants it, and never in a pipe or a file. */
export function colorsFor(stream: NodeJS.WriteStream): Colors {
  return picocolors.createColors(Boolean(stream.isTTY) && stream.hasColors());
}

/** What moves the cursor, starts an escape sequence or reverses the text that follows. */
const CONTROLS = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

function spellOut(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Makes text from a file safe to show. JSON stays JSON, with the same value. */
export function safeText(text: string): string {
  return text.replace(CONTROLS, spellOut);
}

/** As `safeText`, for a name or a message that must also stay on its line. */
export function safeLine(text: string): string {
  return safeText(text).replace(/[\n\t]/g, spellOut);
}

export function printError(message: string): void {
  process.stderr.write(`${colorsFor(process.stderr).red("error:")} ${safeLine(message)}\n`);
}

export function printWarning(message: string): void {
  process.stderr.write(`${colorsFor(process.stderr).yellow("warning:")} ${safeLine(message)}\n`);
}
