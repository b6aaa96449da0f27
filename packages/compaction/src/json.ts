export type JsonContainer = Record<string, unknown> | unknown[];

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*/g;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The object or array that `text` spells, if it does. */
export function parseContainer(text: string): JsonContainer | undefined {
  if (!/^\s*(?:\{\s*["}]|\[\s*[-\d"[\]{tfn])/.test(text)) return undefined;
  try {
    const value = JSON.parse(text) as JsonContainer;
    if (!/[:,[]\s*-?\d{16}/.test(text)) return value;
    return JSON.parse(quoteLongIntegers(text)) as JsonContainer;
  } catch {
    return undefined;
  }
}

/** Whether `text` starts as an object, or a list of them, and stops before its end. */
export function isCutJson(text: string): boolean {
  return /^(?:\[\s*)?\{\s*"/.test(text.trimStart()) && !/[\]}]$/.test(text.trimEnd());
}

/** A 64-bit id would lose its last digits as a JavaScript number. */
function quoteLongIntegers(text: string): string {
  return text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d{16,}$/.test(token) ? `"${token}"` : token,
  );
}
