/**
 * Text is converted to UTF-8 a section at a time, so that one small buffer serves. This is the end
 * of the section of `length` code units that begins at `start`. It never parts two surrogates.
 */
export function sectionEnd(text: string, start: number, length: number): number {
  const end = start + length;
  if (end >= text.length) return text.length;
  return (text.charCodeAt(end - 1) & 0xfc00) === 0xd800 ? end - 1 : end;
}
