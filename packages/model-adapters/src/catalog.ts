import type { Family } from "@windrow/messages";
import { WINDOWS } from "./generated/windows.js";
import { HOSTS } from "./hosts.js";

/** Where to look for a model whose host has no entry for it. */
const MAKERS = ["openai", "anthropic", "google", "deepseek", "mistral", "xai"];
/** A release of the same model: `-2025-08-07`, `-20250929`, `@20250929`, `-latest`, `-v1:0`. */
const RELEASE = /(?:[-@](?:\d{4}-\d\d-\d\d|\d{8}|latest))?(?:-v\d+(?::\d+)?)?$/;
/** Bedrock's `us.anthropic.`, a gateway's `openai/`, or Gemini's `models/`. */
const MAKER_PREFIX = /^(?:(?:[a-z-]+\.)?anthropic\.|(?:openai|anthropic|google|models)\/)/;

export function knownWindow(id: string, provider?: string): number | undefined {
  if (provider && HOSTS.get(provider)?.selfHosted) return undefined;
  const full = id.toLowerCase();
  const bare = full.replace(MAKER_PREFIX, "").replace(/^ft:([^:]+):.*/, "$1");
  const names = [full, bare, bare.replace(RELEASE, "")];
  return [...(provider ? [provider] : []), ...MAKERS]
    .flatMap((host) => names.map((name) => WINDOWS[`${host}/${name}`]))
    .find((window) => window !== undefined);
}

/** Whose model an id names, whoever hosts it. */
export function familyOf(id: string): Family | undefined {
  if (/claude/i.test(id)) return "anthropic";
  if (/gemini/i.test(id)) return "gemini";
  return /(?:^|[/.:])(?:(?:chat)?gpt-|o\d\b|codex)/i.test(id) ? "openai" : undefined;
}
