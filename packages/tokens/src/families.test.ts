import fc from "fast-check";
import { expect, test } from "vitest";
import { safeCount } from "./estimate/estimate.js";
import { safeCounter } from "./families.js";
import { KINDS } from "./families/kinds.js";
import { findFamilies } from "./families/names.js";
import { WEIGHTS } from "./families/table.js";
import { anyText } from "./test-support/text.js";

// prettier-ignore
const NAMES = {
  qwen: ["qwen3:8b", "Qwen/Qwen2.5-Coder-32B-Instruct", "ollama/qwq", "DeepSeek-R1-Distill-Qwen-7B",
    "hf.co/someone/Qwen3-4B-Claude-Distill-GGUF:Q4_K_M", "C:\\models\\qwen3\\model.gguf"],
  gemma: ["gemma3:27b", "google/gemini-3.8-flash", "models/gemini-embedding-001", "llama.cpp/gemma-3"],
  llama: ["llama3.1:8b", "meta-llama/Llama-3.2-1B", "us.meta.llama4-scout-17b-instruct-v1:0"],
  llama2: ["llama2:13b", "meta-llama/Llama-2-7b-chat-hf", "codellama", "Phi-3-mini-4k"],
  deepseek: ["deepseek-chat", "deepseek-ai/DeepSeek-V3", "deepseek-r1:671b"],
  "deepseek,qwen,llama": ["deepseek-r1:8b"],
  mistral: ["mistral-nemo", "mistralai/Mistral-Small-3.2", "devstral:24b", "codestral-latest"],
  "llama2,mistral": ["mistral", "mistral:7b", "open-mixtral-8x7b"],
  claude: ["claude-sonnet-5-6", "us.anthropic.claude-haiku-5-5-v1:0", "opus"],
  cl100k: ["gpt-4", "gpt-4-turbo", "gpt-35-turbo", "phi4:14b"],
  o200k: ["gpt-6.2-sol", "gpt-4o", "gpt-4.1", "ollama/gpt-oss:20b", "ollama:gpt-oss", "openai/o3"],
  "": ["", "default", "ollama/my-model", "llamacpp/local", "My-Model-GPTQ"],
};

test.each(Object.entries(NAMES))("finds the family %j in its models' names", (family, names) => {
  expect(names.filter((name) => findFamilies(name).join() !== family)).toEqual([]);
});

test("gives the fallback only for a name that shows no family", () => {
  const fallback = () => 0;
  expect(safeCounter("default")).toBe(safeCount);
  expect(safeCounter("default", fallback)).toBe(fallback);
  expect(safeCounter("gpt-6-luna", fallback)).toBe(safeCount);
  expect(() => safeCounter({ id: "qwen3" })).toThrow("model must be a string, not an object.");
});

test("takes the highest estimate where a name may mean several families", () => {
  const each = ["deepseek-chat", "qwen3", "llama3"].map((name) => safeCounter(name));
  for (const text of ["1234567890 ".repeat(20), "ठीक है ".repeat(20)]) {
    expect(safeCounter("deepseek-r1:8b")(text)).toBe(Math.max(...each.map((count) => count(text))));
  }
});

test.each(["qwen3", "gemma3", "mistral-nemo"])("allows %s a token for each digit", (name) => {
  expect(safeCounter(name)("3141592653".repeat(100))).toBeGreaterThanOrEqual(1000);
});

test("gives a whole number for any text, and 0 only for none", () => {
  const names = fc.constantFrom(...Object.values(NAMES).flat());
  fc.assert(
    fc.property(names, anyText, (name, text) => {
      const tokens = safeCounter(name)(text);
      return Number.isInteger(tokens) && Math.sign(tokens) === Math.sign(text.length);
    }),
  );
});

test("was fitted for today's kinds of character", () => {
  for (const weights of Object.values(WEIGHTS)) expect(weights).toHaveLength(1 + KINDS);
});
