/** Text is converted to UTF-8 this many code units at a time, so that one small buffer serves. */
export const SECTION = 4096;

/** The end of the section that begins at `start`. It never parts two surrogates. */
export function sectionEnd(text: string, start: number): number {
  const end = start + SECTION;
  if (end >= text.length) return text.length;
  return (text.charCodeAt(end - 1) & 0xfc00) === 0xd800 ? end - 1 : end;
}
