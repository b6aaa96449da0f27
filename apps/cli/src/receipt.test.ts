import picocolors from "picocolors";
import { expect, it } from "vitest";
import { renderReceipt } from "./receipt.js";

it("says what each stage freed, and what the recap shortened or left out", () => {
  const stage = (items, tokens) => ({ items, tokens });
  const receipt = {
    ...{ file: "a.json", from: "ollama", to: "ollama", encoding: "o200k", compacted: true },
    ...{
      maxTokens: 800,
      tokensBefore: 1200,
      tokensAfter: 600,
      messagesBefore: 9,
      messagesAfter: 4,
    },
    stages: {
      clip: stage(1, 100),
      mask: stage(2, 200),
      fold: stage(6, 300),
      staleReasoning: stage(0, 0),
    },
    ledger: { requests: { kept: 3, omitted: 2, shortened: 1 }, errors: { kept: 1, omitted: 0 } },
    summary: { status: "none" },
    repairs: [],
  };
  const lines = renderReceipt(receipt, picocolors.createColors(false)).split("\n");
  expect(
    lines
      .slice(5)
      .map((line) => line.trim().replace(/ +/g, " "))
      .filter(Boolean),
  ).toEqual([
    "Clip −100 1 long text shortened",
    "Mask −200 2 old results replaced by a note or an excerpt",
    "Fold −300 6 messages folded into the recap",
    "The recap holds",
    "3 messages from the user (1 shortened, 2 left out)",
    "1 error",
    "Fits in 800 tokens, 50% smaller. Counted exactly in o200k; the model's own count differs, so leave a margin.",
  ]);
});
