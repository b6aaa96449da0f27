import { aiSdkUi } from "./readers/ai-sdk-ui.js";
import { atif } from "./readers/atif.js";
import { chatgpt } from "./readers/chatgpt.js";
import { claudeCode } from "./readers/claude-code.js";
import { cline } from "./readers/cline.js";
import { codex } from "./readers/codex.js";
import { copilotCli } from "./readers/copilot-cli.js";
import { cursor } from "./readers/cursor.js";
import { droid } from "./readers/droid.js";
import { geminiCli } from "./readers/gemini-cli.js";
import { langchain } from "./readers/langchain.js";
import { miniSweAgent } from "./readers/mini-swe-agent.js";
import { opencode2 } from "./readers/opencode-2.js";
import { opencode } from "./readers/opencode.js";
import { openhandsSdk } from "./readers/openhands-sdk.js";
import { openhands } from "./readers/openhands.js";
import { otelGenai } from "./readers/otel-genai.js";
import { pi } from "./readers/pi.js";
import { sharegpt } from "./readers/sharegpt.js";
import { sweAgent } from "./readers/swe-agent.js";
import type { LogReader } from "./reading.js";

/** Every reader, by the `kind` that it gives. The first that matches a file reads it. */
export const READERS = {
  "claude-code": claudeCode,
  codex,
  "opencode-2": opencode2,
  droid,
  pi,
  "gemini-cli": geminiCli,
  "copilot-cli": copilotCli,
  cursor,
  opencode,
  cline,
  atif,
  openhands,
  "openhands-sdk": openhandsSdk,
  "mini-swe-agent": miniSweAgent,
  "swe-agent": sweAgent,
  "ai-sdk-ui": aiSdkUi,
  langchain,
  "otel-genai": otelGenai,
  chatgpt,
  sharegpt,
} satisfies Record<string, LogReader>;

export type Agent = keyof typeof READERS;
