import type { Family } from "@windrow/messages";
import { WINDOWS } from "./generated/windows.js";
import { HOSTS } from "./hosts.js";

/** Where to look for a model whose host has no entry for it. */
const MAKERS = ["openai", "anthropic", "google", "deepseek", "mistral", "xai"];
/** A release of the same model: `-2025-08-07`, `-20250929`, `@20250929`, `-latest`, `-v1:0`. */
const RELEASE = /(?:[-@](?:\d{4}-\d\d-\d\d|\d{8}|latest))?(?:-v\d+(?::\d+)?)?$/;
/** Bedrock's `us.anthropic.`, a gateway's `openai/`, or Gemini's `models/`. */
const MAKER_PREFIX = /^(?:(?:[a-z-]+\.)?anthropic\.|(?:openai|anthropic|google|models)\/)/;

/**
 * Cautious windows for models that are newer than the table. A family with open weights needs a
 * provider's name, since any other server may have been started with a far smaller window.
 */
const FAMILY_WINDOWS = [
  { name: /^claude-(?:[a-z]+-)?\d/, window: 200_000 },
  { name: /^(?:gpt-(?:[5-9]|[12]\d)|o[3-9]|gemini-[2-9]|grok-[4-9])\b/, window: 200_000 },
  { name: /^gemini-[a-z-]+$/, window: 200_000 },
  { name: /^(?:(?:mi|mini|magi|dev|code)stral|deepseek)-/, window: 128_000, isOpen: true },
];

function familyWindow(name: string, provider: string | undefined): number | undefined {
  const family = FAMILY_WINDOWS.find((row) => row.name.test(name.replace(/^[\w-]+\//, "")));
  const isHosted = HOSTS.has(provider ?? "") && !provider?.startsWith("openai");
  return family?.isOpen && !isHosted ? undefined : family?.window;
}

/** The context window of a well-known model, or a cautious one for a new model of a known family. */
export function knownWindow(id: string, provider?: string): number | undefined {
  if (provider && HOSTS.get(provider)?.selfHosted) return undefined;
  const full = id.toLowerCase();
  const bare = full.replace(MAKER_PREFIX, "").replace(/^ft:([^:]+):.*/, "$1");
  const names = [full, bare, bare.replace(RELEASE, "")];
  const listed = [...(provider ? [provider] : []), ...MAKERS]
    .flatMap((host) => names.map((name) => WINDOWS[`${host}/${name}`]))
    .find((window) => window !== undefined);
  return listed ?? familyWindow(bare, provider);
}

/** Whose model an id names, whoever hosts it. */
export function familyOf(id: string): Family | undefined {
  if (/claude/i.test(id)) return "anthropic";
  if (/gemini/i.test(id)) return "gemini";
  return /(?:^|[/.:])(?:(?:chat)?gpt-|o\d\b|codex)/i.test(id) ? "openai" : undefined;
}
