/** Whether `text` opens and closes with a tag, as most that a harness injects does. */
export function isTagged(text: string): boolean {
  const trimmed = text.trim();
  return /^<[a-z][\w-]*[ >]/i.test(trimmed) && /<\/[\w-]+>$/.test(trimmed.slice(-80));
}

/** Marks text that has the user's role but is not the user's words. It cannot close the tag. */
export function harness(text: string): string {
  return `<harness>${text.replace(/<\/(?=\s*harness\s*>)/gi, "<\\/")}</harness>`;
}

export function harnessUnlessTagged(text: string): string {
  return isTagged(text) ? text : harness(text);
}

/** Stands for a result that a log does not keep. With none, repair would report a failure. */
export const NOT_RECORDED = "[result not recorded]";

export interface Outcome {
  exitCode?: number | null | undefined;
  isError?: boolean | null | undefined;
}

/** Ends a failed result with a line that says so, for the APIs that have no flag for it. */
export function withOutcome(output: string, { exitCode, isError }: Outcome): string {
  // A negative code is how OpenHands says that the command is still running.
  const mark = exitCode && exitCode > 0 ? `[exit code ${exitCode}]` : isError ? "[error]" : "";
  if (!mark) return output;
  return output === "" || output.endsWith("\n") ? output + mark : `${output}\n${mark}`;
}
