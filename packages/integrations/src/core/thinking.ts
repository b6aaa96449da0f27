/** Claude 3 and 4 do not bind thinking to what came before it, and may refuse the setting. */
export function mayBindThinking(modelId: string): boolean {
  return !/claude-(?:[a-z]+-)?[34]\b/i.test(modelId);
}
