// Rewrites src/generated/windows.ts from the installed @pydantic/genai-prices. That package is 2.7 MB,
// nearly all of it prices, so only its context windows are shipped.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { findProvider } from "@pydantic/genai-prices";

/** Our name for each provider, and theirs. */
const PROVIDERS = {
  openai: "openai",
  anthropic: "anthropic",
  google: "google",
  deepseek: "deepseek",
  mistral: "mistral",
  xai: "x-ai",
  groq: "groq",
  openrouter: "openrouter",
};

/** The ids that a rule spells out. Taking its prefixes as patterns would guess at unknown models. */
function idsOf(rule) {
  if (rule.or ?? rule.and) return (rule.or ?? rule.and).flatMap(idsOf);
  const id = rule.equals ?? rule.starts_with ?? rule.contains;
  return id ? [id.replace(/[-@]$/, "")] : [];
}

export function readWindows() {
  const windows = {};
  for (const [name, providerId] of Object.entries(PROVIDERS)) {
    const models = findProvider({ providerId }).models.filter((model) => model.context_window);
    for (const { id, match, context_window } of models) {
      for (const alias of [id, ...idsOf(match)])
        windows[`${name}/${alias.toLowerCase()}`] ??= context_window;
    }
  }
  // Some of Google's own entries lack the window that OpenRouter's entry for them has.
  for (const [id, window] of Object.entries(windows)) {
    if (id.startsWith("openrouter/google/gemini"))
      windows[id.slice("openrouter/".length)] ??= window;
  }
  return windows;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(
    new URL("../src/generated/windows.ts", import.meta.url),
    "// Written by scripts/update-windows.js from @pydantic/genai-prices (MIT; see NOTICE).\n" +
      `export const WINDOWS: Record<string, number> = ${JSON.stringify(readWindows(), null, 2).replace(/\n}$/, ",\n}")};\n`,
  );
}
