import { vi } from "vitest";
import { testAiSdk } from "../test-support/ai-sdk.js";

vi.mock("ai", () => import("ai-v6"));
vi.mock("@ai-sdk/openai", () => import("ai-v6-openai"));
vi.mock("@ai-sdk/anthropic", () => import("ai-v6-anthropic"));

testAiSdk({ middleware: 200, prepareStep: 200 });
